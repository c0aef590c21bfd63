/* mail_bodies.h: events, commands and replies as the bodies of mail. Nodes of different releases
 * read each other's, so parts may be added but never changed. The caller owns every result. */
#pragma once
#include "engine/command.h"
#include "engine/event.h"

/* Events, with their own copies of their messages. */
GArray *events_new(void);
size_t event_kept_length(const Event *event); /* Of its message, by events_add. */
void events_add(GArray *events, const Event *event);
char *events_to_mail(const GArray *events);
GArray *events_from_mail(const char *body);

/* Who waits for the reply to a command. */
typedef struct {
    const char *node;
    int64_t number;
} Asker;

typedef struct {
    Command command;
    Asker asker;
    int64_t deadline_ms; /* The asker has given up by then, so it must not be carried out. */
    json_t *json;        /* Once read: holds its texts. */
} Order;

char *order_to_mail(const Order *order);
void order_from_mail(const char *body, Order *out);
void order_clear(Order *order); /* Of one that was read. */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Order, order_clear)

typedef struct {
    int64_t number;
    int64_t run_id; /* Or a count: see owner_command. */
    GError *error;  /* Once read, the caller's. */
    int64_t due_ms; /* Of that run. */
    bool is_repeat; /* The trigger's key had that firing already. */
} Reply;

char *reply_to_mail(const Reply *reply);
Reply reply_from_mail(const char *body);
