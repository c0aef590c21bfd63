#include "net/server/unsent.h"

#include "net/overflow.h"

#include <poll.h>

enum {
    UNCOUNTED_SIZE = 4 << 10, /* Such a reply takes no more memory than its connection. */
    LARGE_SIZE = 1 << 20,
    PATIENCE_MIN_MS = 250,
    PATIENCE_MAX_MS = 10000,
};

/* A reply as large as the limit, such as a backup, must neither be refused nor keep out others. */
static size_t counted_size(const Unsent *unsent, size_t size) {
    return size <= UNCOUNTED_SIZE ? 0 : MIN(size, unsent->limit / 2);
}

/* The longer a client has been reading, the longer it may pause. */
static int64_t patience_ends_ms(const UnsentReply *reply) {
    int64_t patience_ms = 4 * (reply->read_ms - reply->began_ms);
    return reply->read_ms + CLAMP(patience_ms, PATIENCE_MIN_MS, PATIENCE_MAX_MS);
}

static UnsentReply *find_most_stalled(const Unsent *unsent) {
    UnsentReply *found = NULL;
    for (const GList *link = unsent->replies.head; link; link = link->next)
        if (!found || patience_ends_ms(link->data) < patience_ends_ms(found))
            found = link->data;
    return found;
}

/* If the socket has room, it is this process that has paused, and not the client. */
static bool awaits_more(const UnsentReply *reply) {
    struct pollfd socket = { .fd = reply->fd, .events = POLLOUT };
    return poll(&socket, 1, 0) == 1 && socket.revents == POLLOUT;
}

static void cut_off(Unsent *unsent, UnsentReply *reply) {
    overflow_note(OVERFLOW_REPLIES, 1);
    unsent->close(reply->connection);
}

bool unsent_make_room(Unsent *unsent, size_t size) {
    size_t counted = counted_size(unsent, size);
    int64_t now_ms = loop_monotonic_ms();
    while (counted && unsent->size + counted > unsent->limit) {
        UnsentReply *reply = find_most_stalled(unsent);
        if (patience_ends_ms(reply) > now_ms)
            return size <= LARGE_SIZE;
        if (awaits_more(reply))
            unsent_note_read(reply);
        else
            cut_off(unsent, reply);
    }
    return true;
}

void unsent_begin(Unsent *unsent, UnsentReply *reply, size_t size) {
    size_t counted = counted_size(unsent, size);
    if (!counted)
        return;
    while (unsent->size + counted > unsent->limit + unsent->limit / 2)
        cut_off(unsent, find_most_stalled(unsent));
    reply->link.data = reply;
    reply->size = counted;
    reply->began_ms = reply->read_ms = loop_monotonic_ms();
    unsent->size += counted;
    g_queue_push_tail_link(&unsent->replies, &reply->link);
}

void unsent_note_read(UnsentReply *reply) {
    reply->read_ms = loop_monotonic_ms();
}

void unsent_end(Unsent *unsent, UnsentReply *reply) {
    if (!reply->size)
        return;
    g_queue_unlink(&unsent->replies, &reply->link);
    unsent->size -= reply->size;
    reply->size = 0;
}
