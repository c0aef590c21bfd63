/* What other threads ask of the owner, and wait for. */
#include "cluster/runtime/state.h"

#define COMMAND_DEADLINE_MS 10000 /* Longer than a failover takes. */
#define REPLY_GRACE_MS 2000
#define REVISION_WAIT_MS 10000

#define UNANSWERED "the job's owner has not answered; look at the job's runs before you try again"

typedef struct {
    int64_t number, until_us;
    CommandDone done;
    void *data;
} Request;

typedef struct {
    Owner *owner;
    int partition;
    char *body;
} UnsentCommand;

void requests_init(Requests *requests) {
    g_mutex_init(&requests->lock);
    g_cond_init(&requests->changed);
    requests->waiting = g_hash_table_new(g_int64_hash, g_int64_equal);
    requests->oldest_number = 1;
}

static void refuse(CommandDone done, void *data, const char *why) {
    g_autoptr(GError) error = g_error_new_literal(BELFRY_ERROR, BELFRY_ERROR_UNAVAILABLE, why);
    done((CommandResult){ 0 }, error, data);
}

static Request *take_expired(Requests *requests, int64_t now_us) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&requests->lock);
    for (; requests->oldest_number <= requests->last_number; requests->oldest_number++) {
        Request *request = g_hash_table_lookup(requests->waiting, &requests->oldest_number);
        if (!request)
            continue;
        if (request->until_us > now_us)
            return NULL;
        g_hash_table_remove(requests->waiting, &request->number);
        return request;
    }
    return NULL;
}

void requests_expire(Requests *requests, int64_t now_us) {
    for (Request *request; (request = take_expired(requests, now_us)); g_free(request))
        refuse(request->done, request->data, UNANSWERED);
}

void requests_close(Requests *requests) {
    g_mutex_lock(&requests->lock);
    requests->is_closed = true;
    g_cond_broadcast(&requests->changed);
    g_mutex_unlock(&requests->lock);
    requests_expire(requests, INT64_MAX);
}

void requests_clear(Requests *requests) {
    g_hash_table_unref(requests->waiting);
    g_free(requests->not_ready);
    g_cond_clear(&requests->changed);
    g_mutex_clear(&requests->lock);
}

void requests_publish(Requests *requests, const CoreStatus *status) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&requests->lock);
    if (status->revision > requests->revision) {
        requests->revision = status->revision;
        g_cond_broadcast(&requests->changed);
    }
    g_free(requests->not_ready);
    requests->not_ready = g_strdup(status->not_ready);
    requests->is_away = status->is_store_away;
}

void requests_answer(Requests *requests, const Reply *reply) {
    g_autofree Request *request = NULL;
    g_mutex_lock(&requests->lock);
    g_hash_table_steal_extended(requests->waiting, &reply->number, NULL, (void **)&request);
    g_mutex_unlock(&requests->lock);
    if (request)
        request->done((CommandResult){ reply->run_id, reply->due_ms, reply->is_repeat },
                      reply->error, request->data);
}

int64_t owner_now_ms(const Owner *owner) {
    return clock_now_ms(owner->host.clock);
}

bool owner_is_ready(Owner *owner, GError **error) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&owner->requests.lock);
    return !owner->requests.not_ready ||
           error_set(error, BELFRY_ERROR_UNAVAILABLE, "%s", owner->requests.not_ready);
}

void requests_note_clock_step(Requests *requests, ClockStep step) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&requests->lock);
    requests->clock_step = step;
    requests->clock_stepped_us = g_get_monotonic_time();
}

bool owner_recent_clock_step(Owner *owner, ClockStep *out) {
    Requests *requests = &owner->requests;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&requests->lock);
    *out = requests->clock_step;
    return out->by_ms && g_get_monotonic_time() - requests->clock_stepped_us < G_TIME_SPAN_DAY;
}

/* Even a command for this node goes through the mailbox. So it is carried out once, after the
 * definitions that its caller saw, whoever owns the partition by then. */
static void mail_command(void *data) {
    g_autofree UnsentCommand *unsent = data;
    core_mail(unsent->owner->core, MAIL_COMMAND, unsent->partition, NULL, unsent->body);
    owner_wake(unsent->owner);
}

static int64_t after_ms(int64_t span_ms) {
    return g_get_monotonic_time() + span_ms * 1000;
}

/* Returns the request's number; or 0 and why it is refused, which the caller owns. */
static int64_t add_request(Requests *requests, CommandDone done, void *data, char **out_refusal) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&requests->lock);
    if (requests->is_away || requests->is_closed) {
        *out_refusal = g_strdup(requests->is_away ? requests->not_ready : "the node is stopping");
        return 0;
    }
    Request *request = g_new(Request, 1);
    *request = (Request){ ++requests->last_number, after_ms(COMMAND_DEADLINE_MS + REPLY_GRACE_MS),
                          done, data };
    g_hash_table_insert(requests->waiting, &request->number, request);
    return request->number;
}

void owner_command_start(Owner *owner, const Command *command, CommandDone done, void *data) {
    g_autofree char *refusal = NULL;
    Order order = {
        .command = *command,
        .deadline_ms = owner_now_ms(owner) + COMMAND_DEADLINE_MS,
        .asker = { owner->host.id, add_request(&owner->requests, done, data, &refusal) },
    };
    if (refusal) {
        refuse(done, data, refusal);
        return;
    }
    UnsentCommand unsent = { owner, command->partition, order_to_mail(&order) };
    if (unsent.body) {
        loop_post(owner->host.loop, mail_command, g_memdup2(&unsent, sizeof unsent));
        return;
    }
    g_autoptr(GError) error = NULL;
    error_set(&error, BELFRY_ERROR_INVALID, "the request holds text that is not UTF-8");
    requests_answer(&owner->requests, &(Reply){ order.asker.number, .error = error });
}

typedef struct {
    CommandResult result;
    GError *error;
} Answer;

static void pass_reply(CommandResult result, const GError *error, void *replies) {
    Answer answer = { result, error ? g_error_copy(error) : NULL };
    g_async_queue_push(replies, g_memdup2(&answer, sizeof answer));
    g_async_queue_unref(replies);
}

bool owner_await_command(Owner *owner, const Command *command, CommandResult *out, GError **error) {
    g_autoptr(GAsyncQueue) replies = g_async_queue_new();
    owner_command_start(owner, command, pass_reply, g_async_queue_ref(replies));
    g_autofree Answer *answer = g_async_queue_pop(replies);
    if (answer->error)
        g_propagate_error(error, answer->error);
    else
        *out = answer->result;
    return !answer->error;
}

bool owner_command(Owner *owner, const Command *command, int64_t *out_result, GError **error) {
    CommandResult result = { 0 };
    if (!owner_await_command(owner, command, &result, error))
        return false;
    if (out_result)
        *out_result = result.number;
    return true;
}

static void read_now(void *data) {
    Owner *owner = data;
    core_read_by(owner->core, 0);
    owner_wake(owner);
}

void owner_await_revision(Owner *owner, int64_t revision) {
    Requests *requests = &owner->requests;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&requests->lock);
    if (requests->revision < revision)
        loop_post(owner->host.loop, read_now, owner);
    int64_t until_us = after_ms(REVISION_WAIT_MS);
    while (requests->revision < revision && !requests->is_closed &&
           g_cond_wait_until(&requests->changed, &requests->lock, until_us))
        continue;
}
