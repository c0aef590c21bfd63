#include "cluster/core/cycle.h"

enum {
    FIRST_RETRY_US = 20 * 1000,
    LAST_RETRY_US = 500 * 1000,
};

void cycle_free(Cycle *cycle) {
    if (!cycle)
        return;
    batch_free(cycle->batch);
    g_clear_pointer(&cycle->recalled, g_array_unref);
    partition_table_clear(&cycle->heirs);
    partition_table_clear(&cycle->table);
    g_strfreev(cycle->addressees);
    g_clear_pointer(&cycle->takeover, takeover_free);
    g_clear_pointer(&cycle->mail, g_array_unref);
    g_clear_pointer(&cycle->orders, g_array_unref);
    g_clear_pointer(&cycle->keys, g_array_unref);
    g_clear_pointer(&cycle->definitions, definitions_free);
    g_free(cycle);
}

static bool is_needed(const Cycle *cycle) {
    switch (cycle->step) {
    case CYCLE_COMMIT: /* With no rows, a batch may still have to prove that its partitions are
                          ours. */
        return batch_has_writes(cycle->batch) || cycle->batch->partitions;
    case CYCLE_GIVE:
        return cycle->giving;
    case CYCLE_READ_PARTITIONS:
        return cycle->reads && cycle->has_apps;
    case CYCLE_READ_TAKEOVER:
        return cycle->gained;
    case CYCLE_READ_KEYS:
        return cycle->keys && cycle->keys->len > 0;
    case CYCLE_READ_MAIL:
    case CYCLE_READ_DEFINITIONS:
        return cycle->reads;
    default:
        return true;
    }
}

static void go_to(Cycle *cycle, CycleStep step, int64_t now_us) {
    for (cycle->step = step; !is_needed(cycle);)
        cycle->step++;
    cycle->step_began_us = now_us;
}

void cycle_begin(Cycle *cycle, int64_t now_us) {
    go_to(cycle, CYCLE_COMMIT, now_us);
}

static void compare_partitions(Cycle *cycle) {
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (partition_in(cycle->owned, i) && cycle->table.epochs[i] != cycle->fence.epochs[i])
            cycle->is_fenced = true;
    cycle->gained = partition_table_owned_by(&cycle->table, cycle->fence.node) & ~cycle->owned;
}

/* Commands are read here, since their keys must be looked up before the engine can decide. */
static void read_orders(Cycle *cycle) {
    cycle->orders = g_array_new(false, false, sizeof(Order));
    g_array_set_clear_func(cycle->orders, (GDestroyNotify)order_clear);
    cycle->keys = firing_key_array_new();
    for (unsigned i = 0; i < cycle->mail->len; i++) {
        const Mail *mail = &g_array_index(cycle->mail, Mail, i);
        if (mail->kind != MAIL_COMMAND)
            continue;
        Order order;
        order_from_mail(mail->body, &order);
        g_array_append_val(cycle->orders, order);
        if (!order.command.key)
            continue;
        FiringKey key = { .name = firing_key_name(order.command.job_id, order.command.key) };
        g_array_append_val(cycle->keys, key);
    }
    for (unsigned i = 0, keyed = 0; i < cycle->orders->len; i++) {
        Command *command = &g_array_index(cycle->orders, Order, i).command;
        if (command->key)
            command->holder = &g_array_index(cycle->keys, FiringKey, keyed++);
    }
}

int64_t cycle_step(Cycle *cycle, const GError *error, int64_t now_us) {
    cycle->is_fenced = g_error_matches(error, BELFRY_ERROR, BELFRY_ERROR_FENCED);
    if (error && !cycle->is_fenced) {
        cycle->retry_us = CLAMP(2 * cycle->retry_us, FIRST_RETRY_US, LAST_RETRY_US);
        /* What was gained may have been lost again by the next try. */
        go_to(cycle, cycle->step == CYCLE_READ_TAKEOVER ? CYCLE_READ_PARTITIONS : cycle->step,
              now_us + cycle->retry_us);
        return cycle->retry_us;
    }
    if (cycle->step == CYCLE_COMMIT) {
        cycle->commit_us = MAX(now_us - cycle->step_began_us, 1);
    } else if (cycle->step == CYCLE_READ_PARTITIONS) {
        compare_partitions(cycle);
    } else if (cycle->step == CYCLE_READ_TAKEOVER) {
        cycle->owned |= cycle->gained;
        memcpy(cycle->fence.epochs, cycle->table.epochs, sizeof cycle->fence.epochs);
    } else if (cycle->step == CYCLE_READ_MAIL) {
        cycle->read_mail_us = cycle->step_began_us;
        read_orders(cycle);
    }
    if (cycle->step != CYCLE_READ_PARTITIONS)
        cycle->retry_us = 0;
    go_to(cycle, cycle->is_fenced ? CYCLE_DONE : cycle->step + 1, now_us);
    return 0;
}
