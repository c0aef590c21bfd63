/* What goes into a cycle, and what is done with its outcome. */
#include "cluster/core/state.h"
#include "dispatch/link/poll_reply.h"
#include "protocol/link.h"

enum {
    READ_EVERY_US =
        40 * 1000, /* In a cluster. A lone node knows when there is something to read. */
    /* A synced commit costs as much as some ten runs, so small ones are kept a little apart. */
    SMALL_BATCH = 16,
    SMALL_BATCHES_APART_US = 3 * 1000,
};

void core_read_by(Core *core, int64_t at_us) {
    core->read_at_us = MIN(core->read_at_us, at_us);
}

static bool has_mail_for(const Batch *batch, PartitionSet partitions) {
    for (unsigned i = 0; i < batch->mail->len; i++) {
        int partition = g_array_index(batch->mail, Mail, i).partition;
        if (partition >= 0 && partition_in(partitions, partition))
            return true;
    }
    return false;
}

int64_t commits_next_cycle_us(const Core *core) {
    if (core->cycle)
        return INT64_MAX;
    bool has_work = engine_has_output(core->engine) || mailbox_has_work(&core->mailbox) ||
                    handover_is_ready(core);
    return MAX(has_work ? 0 : core->read_at_us, core->rests_until_us);
}

void commits_begin_cycle(Core *core, int64_t now_us) {
    Cycle *cycle = core->cycle = g_new0(Cycle, 1);
    if (handover_is_ready(core))
        handover_complete(core, cycle);
    cycle->batch = engine_take_batch(core->engine, &core->effects);
    mailbox_fill(core, cycle->batch);
    core->fence.serial++;
    cycle->fence = core->fence;
    cycle->owned = core->owned;
    cycle->has_apps = core->revision >= 0;
    cycle->revision = MAX(core->revision, 0);
    cycle->reads = now_us >= core->read_at_us || has_mail_for(cycle->batch, core->owned);
    if (cycle->reads)
        core->read_at_us = core->is_shared ? now_us + READ_EVERY_US : INT64_MAX;
    core->effects_informed_us = core->engine_informed_us;
    core->engine_informed_us = core->caught_up_us;
    const Batch *batch = cycle->batch;
    if (batch_has_writes(batch) && batch->runs->len + batch->mail->len < SMALL_BATCH)
        core->rests_until_us = now_us + SMALL_BATCHES_APART_US;
    cycle_begin(cycle, now_us);
    actions_add(core, (Action){ ACTION_CYCLE, .cycle = cycle });
}

void core_cycle_failed(Core *core, const GError *error) {
    if (g_strcmp0(core->cycle_trouble, error->message) != 0)
        actions_log(core, G_LOG_LEVEL_WARNING, "nothing starts until the store is back: %s",
                    error->message);
    g_free(core->cycle_trouble);
    core->cycle_trouble = g_strdup(error->message);
    actions_add(core, (Action){ .kind = ACTION_PUBLISH });
}

static void end_trouble(Core *core) {
    if (core->cycle_trouble)
        actions_log(core, G_LOG_LEVEL_MESSAGE, "the store is back");
    g_clear_pointer(&core->cycle_trouble, g_free);
}

/* A repeated offer is as old as what the engine knew when it made it. Another node may since have
 * taken the run's result, and an executor that has forgotten a run would start it again. */
static bool is_stale_offer(const Core *core, const Effect *effect, int64_t now_us) {
    return core->is_shared && effect->kind == EFFECT_START && !effect->is_first &&
           (now_us - core->effects_informed_us) / 1000 > LINK_OFFER_LIFE_MS - EFFECT_WAIT_MS;
}

void core_committed(Core *core, int64_t now_us) {
    const Cycle *cycle = core->cycle;
    GArray *effects = g_steal_pointer(&core->effects);
    if (cycle->commit_us)
        end_trouble(core);
    engine_committed(core->engine, cycle->batch, effects, cycle->recalled,
                     core_wall_ms(core, now_us));
    actions_add(core, (Action){ ACTION_PERFORM, .effects = effects });
    /* Replies and stale offers move to the end of the array, and are cut off. */
    Effect *all = &g_array_index(effects, Effect, 0);
    unsigned kept = 0;
    for (unsigned i = 0; i < effects->len; i++) {
        Effect effect = all[i];
        if (effect.kind == EFFECT_REPLY) {
            mailbox_reply(core, &effect);
        } else if (!is_stale_offer(core, &effect, now_us)) {
            all[i] = all[kept];
            all[kept++] = effect;
        }
    }
    g_array_set_size(effects, kept);
    mailbox_committed(core, cycle->batch);
}

void commits_define(Core *core, Definitions *definitions, int64_t now_us) {
    if (definitions->revision == core->revision)
        return;
    engine_define(core->engine, definitions, core_wall_ms(core, now_us));
    actions_add(core, (Action){ ACTION_DEFINE, .definitions = definitions,
                                .is_first = core->revision < 0 });
    core->revision = definitions->revision;
}

/* What the engine holds can never be committed now, and only the store knows what is true. */
static void start_over(Core *core, int64_t now_us) {
    actions_log(core, G_LOG_LEVEL_WARNING,
                "this node has lost its hold on its partitions, and starts again from the store");
    engine_free(core->engine);
    core->engine = engine_new(++core->seed);
    core->revision = -1;
    core->owned = core->taken = core->behind = core->held = 0;
    core->handover.wanted = core->handover.heirless = core->handover.leaving = 0;
    mailbox_start_over(core, now_us);
    core_read_by(core, now_us);
}

/* The rest of what was read waits for the next turn: by then the roster has the new apps, and has
 * told the engine of their executors. */
void core_cycle_done(Core *core, int64_t now_us) {
    g_clear_pointer(&core->effects, g_array_unref);
    end_trouble(core);
    core->is_cycle_done = true;
    if (core->cycle->is_fenced)
        start_over(core, now_us);
    else if (core->cycle->reads)
        commits_define(core, core->cycle->definitions, now_us);
}

static void take_over(Core *core, const Cycle *cycle, int64_t now_ms) {
    const Takeover *takeover = cycle->takeover;
    core->owned |= takeover->partitions;
    core->behind |= takeover->partitions;
    core->taken &= ~takeover->partitions;
    memcpy(core->fence.epochs, cycle->fence.epochs, sizeof core->fence.epochs);
    int64_t ahead_ms = engine_take_over(core->engine, takeover, now_ms);
    if (ahead_ms) {
        actions_log(core, G_LOG_LEVEL_WARNING,
                    "the clock has stepped back by at least %.1f s since these jobs last fired",
                    (double)ahead_ms / 1000);
        actions_add(core, (Action){ ACTION_CLOCK_STEPPED, .step = { -ahead_ms, now_ms } });
    }
    core->held |= takeover->partitions;
    engine_hold(core->engine, core->held, now_ms);
    /* Some of the takeover's jobs may have changed while they were being read. */
    engine_define(core->engine, cycle->definitions, now_ms);
    actions_log(core, G_LOG_LEVEL_MESSAGE, "took over %d partitions, with %u jobs and %u open runs",
                __builtin_popcountll(takeover->partitions), takeover->jobs->len,
                takeover->runs->len);
}

/* All the mail that had been posted by read_us is taken in. */
static void catch_up(Core *core, int64_t read_us, int64_t now_ms) {
    core->caught_up_us = read_us;
    core->behind = 0;
    if (read_us <= core->died_us)
        return;
    for (unsigned i = 0; i < core->dead->len; i++)
        engine_executor_down(core->engine, core->dead->pdata[i], DEPARTURE_DEAD, now_ms);
    g_ptr_array_set_size(core->dead, 0);
}

static void take_in_reads(Core *core, const Cycle *cycle, int64_t now_us) {
    for (unsigned i = 0, commands = 0; i < cycle->mail->len; i++) {
        const Mail *mail = &g_array_index(cycle->mail, Mail, i);
        bool is_command = mail->kind == MAIL_COMMAND;
        mailbox_take_in(core, mail,
                        is_command ? &g_array_index(cycle->orders, Order, commands++) : NULL,
                        now_us);
    }
    if (cycle->mail->len < STORE_MAIL_MAX && cycle->has_apps)
        catch_up(core, cycle->read_mail_us, core_wall_ms(core, now_us));
    else
        core_read_by(core, now_us);
}

void commits_end_cycle(Core *core, int64_t now_us) {
    if (core->cycle->takeover && !core->cycle->is_fenced) {
        take_over(core, core->cycle, core_wall_ms(core, now_us));
        g_clear_pointer(&core->cycle->takeover, takeover_free);
        return;
    }
    Cycle *cycle = g_steal_pointer(&core->cycle);
    core->is_cycle_done = false;
    if (cycle->reads && !cycle->is_fenced)
        take_in_reads(core, cycle, now_us);
    cycle_free(cycle);
    actions_add(core, (Action){ .kind = ACTION_PUBLISH });
}
