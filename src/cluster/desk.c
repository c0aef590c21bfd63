/* Where other threads ask things of the owner, and wait for the answer. */
#include "cluster/state.h"

#define COMMAND_DEADLINE_MS 10000 /* It outlasts a failover. */
#define REPLY_GRACE_MS 2000
#define REVISION_WAIT_MS 10000

typedef struct {
    bool is_answered;
    int64_t run_id;
    GError *error;
} Request;

typedef struct {
    Owner *owner;
    int partition;
    char *body;
} Errand;

void desk_init(Desk *desk) {
    g_mutex_init(&desk->lock);
    g_cond_init(&desk->changed);
    desk->requests = g_hash_table_new(g_int64_hash, g_int64_equal);
}

void desk_close(Desk *desk) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&desk->lock);
    desk->is_closed = true;
    g_cond_broadcast(&desk->changed);
}

void desk_clear(Desk *desk) {
    g_hash_table_unref(desk->requests);
    g_free(desk->not_ready);
    g_cond_clear(&desk->changed);
    g_mutex_clear(&desk->lock);
}

void desk_publish(Desk *desk, int64_t revision, const char *not_ready, bool is_away) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&desk->lock);
    if (revision > desk->revision) {
        desk->revision = revision;
        g_cond_broadcast(&desk->changed);
    }
    g_free(desk->not_ready);
    desk->not_ready = g_strdup(not_ready);
    desk->is_away = is_away;
}

void desk_answer(Desk *desk, const Reply *reply) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&desk->lock);
    Request *request = g_hash_table_lookup(desk->requests, &reply->number);
    if (!request || request->is_answered)
        return;
    *request = (Request){ .is_answered = true,
                          .run_id = reply->run_id,
                          .error = reply->error ? g_error_copy(reply->error) : NULL };
    g_cond_broadcast(&desk->changed);
}

int64_t owner_now_ms(const Owner *owner) {
    return clock_now_ms(owner->host.clock);
}

bool owner_is_ready(Owner *owner, GError **error) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&owner->desk.lock);
    return !owner->desk.not_ready ||
           error_set(error, BELFRY_ERROR_UNAVAILABLE, "%s", owner->desk.not_ready);
}

void desk_note_clock_step(Desk *desk, ClockStep step) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&desk->lock);
    desk->clock_step = step;
    desk->clock_stepped_us = g_get_monotonic_time();
}

bool owner_recent_clock_step(Owner *owner, ClockStep *out) {
    Desk *desk = &owner->desk;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&desk->lock);
    *out = desk->clock_step;
    return out->by_ms && g_get_monotonic_time() - desk->clock_stepped_us < G_TIME_SPAN_DAY;
}

/* Even a command for this node goes through the mailbox. So it is carried out once, after the
 * definitions that its caller saw, whoever owns the partition by then. */
static void mail_command(void *data) {
    g_autofree Errand *errand = data;
    if (errand->owner->is_closed)
        g_free(errand->body);
    else
        post_send(errand->owner, MAIL_COMMAND, errand->partition, NULL, errand->body);
}

static int64_t after_ms(int64_t span_ms) {
    return g_get_monotonic_time() + span_ms * 1000;
}

bool owner_command(Owner *owner, const Command *command, int64_t *out_result, GError **error) {
    Desk *desk = &owner->desk;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&desk->lock);
    if (desk->is_away)
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "%s", desk->not_ready);
    Order order = {
        .command = *command,
        .asker = { owner->host.id, ++desk->last_number },
        .deadline_ms = owner_now_ms(owner) + COMMAND_DEADLINE_MS,
    };
    Errand errand = { owner, command->partition, order_to_mail(&order) };
    if (!errand.body)
        return error_set(error, BELFRY_ERROR_INVALID, "the request holds text that is not UTF-8");
    loop_post(owner->host.loop, mail_command, g_memdup2(&errand, sizeof errand));

    Request request = { 0 };
    g_hash_table_insert(desk->requests, &order.asker.number, &request);
    int64_t until_us = after_ms(COMMAND_DEADLINE_MS + REPLY_GRACE_MS);
    while (!request.is_answered && !desk->is_closed &&
           g_cond_wait_until(&desk->changed, &desk->lock, until_us))
        continue;
    g_hash_table_remove(desk->requests, &order.asker.number);

    if (!request.is_answered)
        return error_set(error, BELFRY_ERROR_UNAVAILABLE,
                         "the job's owner has not answered; look at the job's runs before you "
                         "try again");
    if (request.error) {
        g_propagate_error(error, request.error);
        return false;
    }
    if (out_result)
        *out_result = request.run_id;
    return true;
}

static void look_now(void *data) {
    owner_look_within(data, 0);
}

void owner_await_revision(Owner *owner, int64_t revision) {
    Desk *desk = &owner->desk;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&desk->lock);
    if (desk->revision < revision)
        loop_post(owner->host.loop, look_now, owner);
    int64_t until_us = after_ms(REVISION_WAIT_MS);
    while (desk->revision < revision && !desk->is_closed &&
           g_cond_wait_until(&desk->changed, &desk->lock, until_us))
        continue;
}
