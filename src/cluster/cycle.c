/* The loop's side of a cycle: what goes to the writer, and what is done with its answer. */
#include "cluster/state.h"

#include "dispatch/link/poll_reply.h"
#include "protocol/link.h"

enum {
    LOOK_EVERY_MS = 40
}; /* In a cluster. A lone node knows when there is something to read. */

bool cycle_is_wanted(const Owner *owner, int64_t now_us) {
    return !owner->cycle && (engine_has_output(owner->engine) || post_has_work(&owner->post) ||
                             now_us >= owner->look_at_us || handover_is_ready(owner));
}

static GStrv list_addressees(Owner *owner) {
    g_auto(GStrv) waiting = links_waiting(dispatcher_links(owner->dispatcher));
    g_autoptr(GStrvBuilder) addressees = g_strv_builder_new();
    g_strv_builder_add(addressees, owner->host.id);
    if (owner->is_shared)
        g_strv_builder_addv(addressees, (const char **)waiting);
    return g_strv_builder_end(addressees);
}

static bool has_mail_for(const Batch *batch, PartitionSet partitions) {
    for (unsigned i = 0; i < batch->mail->len; i++) {
        int partition = g_array_index(batch->mail, Mail, i).partition;
        if (partition >= 0 && partition_in(partitions, partition))
            return true;
    }
    return false;
}

void cycle_begin(Owner *owner, int64_t now_us) {
    Cycle *cycle = g_new0(Cycle, 1);
    if (handover_is_ready(owner))
        handover_complete(owner, cycle);
    cycle->batch = engine_take_batch(owner->engine, &owner->effects);
    post_fill(owner, cycle->batch);
    owner->fence.serial++;
    cycle->fence = owner->fence;
    cycle->owned = owner->owned;
    cycle->revision = owner->revision;
    cycle->look = now_us >= owner->look_at_us || has_mail_for(cycle->batch, owner->owned);
    if (cycle->look) {
        cycle->addressees = list_addressees(owner);
        owner->look_at_us = owner->is_shared ? now_us + LOOK_EVERY_MS * INT64_C(1000) : INT64_MAX;
    }
    owner->cycle = cycle;
    owner->effects_informed_us = owner->engine_informed_us;
    owner->engine_informed_us = owner->caught_up_us;
    writer_submit(owner->writer, cycle);
}

/* An offer is as old as what the engine knew when it made it. Another node may since have taken the
 * run's result, and an executor that has forgotten a run would start it again. */
static bool is_stale_offer(const Owner *owner, const Effect *effect) {
    if (!owner->is_shared || effect->kind != EFFECT_START || !effect->executor ||
        effect->executor->kind != EXECUTOR_LINKED)
        return false;
    int64_t uninformed_ms = (g_get_monotonic_time() - owner->effects_informed_us) / 1000;
    int64_t run_age_ms = ABS(owner_now_ms(owner) - effect->run.started_ms);
    return MIN(uninformed_ms, run_age_ms) > LINK_OFFER_LIFE_MS - LETTER_LIFE_MS;
}

static void perform(Owner *owner, Effect *effect) {
    if (effect->kind == EFFECT_REPLY)
        post_reply(owner, effect);
    else if (!is_stale_offer(owner, effect))
        dispatcher_perform(owner->dispatcher, effect);
}

static void end_trouble(Owner *owner) {
    if (!owner->writer_trouble)
        return;
    g_message("the store is back");
    g_clear_pointer(&owner->writer_trouble, g_free);
}

void cycle_on_committed(void *data) {
    Owner *owner = data;
    if (owner->is_closed)
        return;
    const Cycle *cycle = owner->cycle;
    g_autoptr(GArray) effects = g_steal_pointer(&owner->effects);
    if (cycle->commit_us) {
        end_trouble(owner);
        metrics_committed(owner->host.metrics, cycle->batch, cycle->commit_us);
    }
    engine_committed(owner->engine, cycle->batch, effects, cycle->recalled, owner_now_ms(owner));
    for (unsigned i = 0; i < effects->len; i++)
        perform(owner, &g_array_index(effects, Effect, i));
    post_committed(owner, cycle->batch);
    owner_wake(owner);
}

static void take_over(Owner *owner, const Cycle *cycle) {
    const Takeover *takeover = cycle->takeover;
    int64_t now_ms = owner_now_ms(owner);
    owner->owned |= takeover->partitions;
    owner->behind |= takeover->partitions;
    owner->taken &= ~takeover->partitions;
    memcpy(owner->fence.epochs, cycle->fence.epochs, sizeof owner->fence.epochs);
    int64_t ahead_ms = engine_take_over(owner->engine, takeover, now_ms);
    if (ahead_ms) {
        g_warning("the clock has stepped back by at least %.1f s since these jobs last fired",
                  (double)ahead_ms / 1000);
        desk_note_clock_step(&owner->desk, (ClockStep){ -ahead_ms, now_ms });
    }
    owner->held |= takeover->partitions;
    engine_hold(owner->engine, owner->held, now_ms);
    /* Again, for those of its jobs that changed while they were being read. */
    engine_define(owner->engine, cycle->definitions, now_ms);
    g_message("took over %d partitions, with %u jobs and %u open runs",
              __builtin_popcountll(takeover->partitions), takeover->jobs->len, takeover->runs->len);
}

/* All the mail that had been posted by then is taken in. */
static void catch_up(Owner *owner, int64_t looked_us) {
    owner->caught_up_us = looked_us;
    owner->behind = 0;
    presence_catch_up(owner, looked_us);
}

static void take_in_look(Owner *owner, const Cycle *cycle) {
    bool had_apps = owner->revision >= 0;
    owner_define(owner, cycle->definitions);
    if (cycle->takeover)
        take_over(owner, cycle);
    for (unsigned i = 0; i < cycle->mail->len; i++)
        post_take_in(owner, &g_array_index(cycle->mail, Mail, i));
    if (cycle->mail->len < STORE_MAIL_MAX && had_apps)
        catch_up(owner, cycle->looked_us);
    else
        owner_look_within(owner, 0);
}

void cycle_on_finished(void *data) {
    Owner *owner = data;
    if (owner->is_closed)
        return;
    Cycle *cycle = g_steal_pointer(&owner->cycle);
    g_clear_pointer(&owner->effects, g_array_unref);
    end_trouble(owner);
    if (cycle->is_fenced)
        owner_reset(owner);
    else if (cycle->look)
        take_in_look(owner, cycle);
    cycle_free(cycle);
    owner_publish(owner);
    owner_wake(owner);
}

void cycle_on_troubled(void *data, const GError *error) {
    Owner *owner = data;
    if (owner->is_closed)
        return;
    if (g_strcmp0(owner->writer_trouble, error->message) != 0)
        g_warning("nothing starts until the store is back: %s", error->message);
    g_free(owner->writer_trouble);
    owner->writer_trouble = g_strdup(error->message);
    metrics_commit_failed(owner->host.metrics);
    owner_publish(owner);
    owner_wake(owner);
}
