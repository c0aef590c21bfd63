#include "api/on_call/retry_choice.h"

#include "model/partition.h"

const char *retry_choice_name(RetryChoice choice) {
    static const char *const names[] = {
        [CHOICE_REPEATED] = "repeated",   [CHOICE_OPEN] = "open",
        [CHOICE_SUCCEEDED] = "succeeded", [CHOICE_STEP] = "step",
        [CHOICE_PAUSED] = "paused",       [CHOICE_REMOVED] = "removed",
        [CHOICE_RESIDENT] = "resident",   [CHOICE_TRIMMED] = "trimmed",
        [CHOICE_CANCELLED] = "cancelled",
    };
    return names[choice];
}

static size_t firing_length(const Run *first, const Run *end) {
    const Run *run = first;
    while (run < end && run->firing == first->firing)
        run++;
    return (size_t)(run - first);
}

/* What another firing of the same work means for a repeat. */
static RetryChoice by_other_firing(const Run *runs, size_t count, bool is_later) {
    RunState outcome = firing_outcome(runs, count);
    if (outcome == RUN_SUCCEEDED)
        return CHOICE_SUCCEEDED;
    if (!run_state_is_final(outcome))
        return CHOICE_OPEN;
    bool has_tried = false;
    for (size_t i = 0; i < count; i++)
        has_tried |= runs[i].state != RUN_MISSED && runs[i].state != RUN_SKIPPED;
    return has_tried && is_later ? CHOICE_REPEATED : CHOICE_REPEAT;
}

static RetryChoice by_own_firing(const Run *run, const Run *runs, size_t count) {
    RetryChoice choice = CHOICE_REPEAT;
    for (const Run *other = runs; other < runs + count; other++) {
        if (other->shard != run->shard)
            continue;
        if (other->state == RUN_SUCCEEDED)
            choice = MAX(choice, CHOICE_SUCCEEDED);
        else if (!run_state_is_final(other->state))
            choice = MAX(choice, CHOICE_OPEN);
        else if (other->id > run->id)
            choice = MAX(choice, CHOICE_EARLIER_ATTEMPT);
    }
    return choice;
}

static bool is_of_an_instant(const Run *run) {
    return run->cause == CAUSE_SCHEDULE || run->cause == CAUSE_BACKFILL;
}

static bool has_same_values(const Run *a, const Run *b) {
    json_auto_t *of_a = a->detail ? json_loads(a->detail, 0, NULL) : NULL;
    json_auto_t *of_b = b->detail ? json_loads(b->detail, 0, NULL) : NULL;
    const json_t *inputs_a = json_object_get(of_a, "inputs");
    const json_t *inputs_b = json_object_get(of_b, "inputs");
    return g_strcmp0(a->params, b->params) == 0 &&
           (inputs_a == inputs_b || json_equal(inputs_a, inputs_b));
}

/* Triggers of one millisecond share a due time and are still different work. A later firing is a
 * trigger's repeat only if it was made after that had ended, with the same params and inputs. */
static bool is_same_work(const Run *a, const Run *b) {
    const Run *earlier = a->firing < b->firing ? a : b;
    const Run *later = earlier == a ? b : a;
    return is_of_an_instant(a) || is_of_an_instant(b) ||
           (a->parent == b->parent && earlier->ended_ms &&
            run_id_tick(later->firing) >= run_tick_at(earlier->ended_ms + 1) &&
            has_same_values(a, b));
}

static bool was_cancelled(const Run *run) {
    json_auto_t *detail = run->detail ? json_loads(run->detail, 0, NULL) : NULL;
    return json_object_get(detail, "cancelled");
}

RetryChoice retry_choose(const Run *run, const Run *same_due, size_t count) {
    RetryChoice choice = was_cancelled(run) ? CHOICE_CANCELLED : CHOICE_REPEAT;
    for (const Run *first = same_due, *end = same_due + count; first < end;) {
        size_t length = firing_length(first, end);
        RetryChoice by_this = CHOICE_REPEAT;
        if (first->firing == run->firing)
            by_this = by_own_firing(run, first, length);
        else if (is_same_work(run, first))
            by_this = by_other_firing(first, length, first->firing > run->firing);
        choice = MAX(choice, by_this);
        first += length;
    }
    return choice;
}

RetryChoice retry_choose_missed(const Run *same_due, size_t count) {
    RetryChoice choice = CHOICE_REPEAT;
    for (const Run *first = same_due, *end = same_due + count; first < end;) {
        size_t length = firing_length(first, end);
        RetryChoice by_this = by_other_firing(first, length, true);
        choice = MAX(choice, by_this);
        first += length;
    }
    return choice;
}
