/* unsent.h: the bound on the replies that a server's clients have yet to read, all together.
 * Private to this layer. */
#pragma once
#include "net/loop.h"

/* One connection's reply. It starts as zeroes, but for `fd` and `connection`. */
typedef struct {
    GList link;
    void *connection;
    int fd;
    size_t size; /* What it counts for; 0 while it is not counted. */
    int64_t began_ms, read_ms;
} UnsentReply;

typedef struct {
    size_t limit, size;
    GQueue replies;
    LoopFunc close; /* Closes a reply's connection, which must call unsent_end at once. */
} Unsent;

/* Closes the connections of clients that have stopped reading, until a reply of this size fits.
 * False if it does not fit even then, and is large. */
bool unsent_make_room(Unsent *unsent, size_t size);

/* Counts a reply, whether it fits or not. Far past the limit, others are cut off for it. */
void unsent_begin(Unsent *unsent, UnsentReply *reply, size_t size);
void unsent_note_read(UnsentReply *reply);           /* The client has taken some of it. */
void unsent_end(Unsent *unsent, UnsentReply *reply); /* Does nothing if it is not counted. */
