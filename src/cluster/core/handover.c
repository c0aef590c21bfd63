/* Hands partitions to other nodes so that no run is left in doubt. They are held until their starts
 * are answered, closed until their last changes are stored, and then moved after the next commit.
 */
#include "cluster/core/state.h"

enum {
    STARTS_WAIT_US = 100 * 1000, /* Later answers reach the new owner by mail. */
    /* An `http` job's call cannot move. A node that stops keeps its partition for a while, and then
     * stays a little longer, to mail the results of the calls that began last. */
    CALLS_KEEP_US = 7 * G_USEC_PER_SEC,
    CALLS_WAIT_US = 10 * G_USEC_PER_SEC,
};

void handover_replan(Core *core, LeaseReport *report) {
    Handover *handover = &core->handover;
    partition_table_clear(&handover->plan);
    handover->plan = report->plan;
    report->plan = (PartitionTable){ 0 };
    handover->wanted = partition_table_owned_by(&report->table, core->node) &
                       ~partition_table_owned_by(&handover->plan, core->node);
    handover->heirless = handover->wanted & partition_table_owned_by(&handover->plan, NULL);
}

void handover_step(Core *core, Outbound outbound, int64_t now_us) {
    Handover *handover = &core->handover;
    if (!handover->leaving) {
        bool is_overdue =
            core->stopping_since_us && now_us - core->stopping_since_us > CALLS_KEEP_US;
        PartitionSet staying = is_overdue ? 0 : outbound.calling;
        handover->leaving = handover->wanted & core->owned & ~staying;
        handover->since_us = now_us;
        handover->is_closed = false;
    } else if (!core->effects || now_us - handover->since_us > STARTS_WAIT_US) {
        bool is_starting = outbound.starting & handover->leaving;
        handover->is_closed |= !is_starting || now_us - handover->since_us > STARTS_WAIT_US;
    }
}

bool handover_is_ready(const Core *core) {
    const Handover *handover = &core->handover;
    return handover->leaving && handover->is_closed &&
           !engine_has_uncommitted(core->engine, handover->leaving) &&
           !mailbox_concerns(&core->mailbox, handover->leaving);
}

void handover_complete(Core *core, Cycle *cycle) {
    Handover *handover = &core->handover;
    cycle->giving = handover->leaving;
    for (int i = 0; i < PARTITION_COUNT; i++)
        cycle->heirs.owners[i] = g_strdup(handover->plan.owners[i]);
    engine_drop(core->engine, handover->leaving);
    actions_log(core, G_LOG_LEVEL_MESSAGE, "handing over %d partitions",
                __builtin_popcountll(handover->leaving));
    core->owned &= ~handover->leaving;
    handover->wanted &= ~handover->leaving;
    handover->leaving = 0;
    handover->is_closed = false;
}

bool handover_has_left_nothing(const Core *core, Outbound outbound, int64_t now_us) {
    bool is_calling = outbound.calling && now_us - core->stopping_since_us < CALLS_WAIT_US;
    return !core->owned && !(core->cycle && core->cycle->giving) && !is_calling &&
           !outbound.starting;
}
