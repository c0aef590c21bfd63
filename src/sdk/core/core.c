#include "sdk/core/core.h"

enum {
    FAREWELL_MS = 3000, /* For the last reports, and again for the last poll. */
};

struct SdkCore {
    SdkParts parts;
    Poller *poller; /* NULL if it serves XXL-JOB. */
    int64_t grace_ms;
    SdkStop stop;
    int64_t deadline_ms; /* Of the phase. */
    bool needs_review;   /* Runs have ended, or output has come, since the last tick. */
};

static void enter(SdkCore *core, SdkPhase phase, int64_t deadline_ms, SdkTime now) {
    core->parts.phase = phase;
    core->deadline_ms = deadline_ms;
    if (core->poller && (phase == SDK_DRAINING || phase == SDK_LEAVING))
        poller_note_phase(core->poller, now);
}

/* Goes on with an orderly stop, if what the phase waits for has happened. */
static void advance(SdkCore *core, SdkTime now) {
    SdkParts *parts = &core->parts;
    bool has_folder = parts->host.save != NULL;
    if (parts->phase == SDK_DRAINING && held_count(parts->held) == 0) {
        /* Results that cannot be left in a folder are worth a longer wait. */
        int64_t wait_ms = has_folder ? FAREWELL_MS : MAX(FAREWELL_MS, core->grace_ms);
        enter(core, SDK_REPORTING, now.monotonic_ms + wait_ms, now);
    }
    /* Nobody waits for an executor that stops when done, so it stays while its reports are taken.
     */
    if (parts->phase == SDK_REPORTING && has_folder && core->stop == SDK_STOP_WHEN_DONE)
        core->deadline_ms = now.monotonic_ms + FAREWELL_MS;
    if (parts->phase == SDK_REPORTING && reporter_is_idle(parts->reporter))
        enter(core, SDK_LEAVING, now.monotonic_ms + FAREWELL_MS, now);
}

static void pass_deadline(SdkCore *core) {
    core->deadline_ms = SDK_NEVER;
    if (core->parts.phase != SDK_DRAINING) {
        core->parts.phase = SDK_STOPPED;
        return;
    }
    for (Lasting lasting = LASTS_WHILE_HEARD; lasting <= LASTS_FOR_EVER; lasting++)
        held_give_up(core->parts.held, lasting, "the executor stopped before the run ended");
}

void sdk_core_stop(SdkCore *core, SdkStop stop, SdkTime now) {
    if (stop <= core->stop)
        return;
    core->stop = stop;
    if (core->parts.phase == SDK_WORKING) {
        sdk_host_log(&core->parts.host, false, "stopping; runs to finish first: %u",
                     held_count(core->parts.held));
        enter(core, SDK_DRAINING, SDK_NEVER, now);
    }
    if (core->parts.phase == SDK_DRAINING && stop == SDK_STOP_IN_GRACE)
        core->deadline_ms = now.monotonic_ms + core->grace_ms;
    if (core->parts.phase == SDK_DRAINING && stop == SDK_STOP_NOW)
        pass_deadline(core);
    core->needs_review = true;
}

int64_t sdk_core_due_ms(const SdkCore *core) {
    const SdkParts *parts = &core->parts;
    if (parts->phase == SDK_STOPPED)
        return SDK_NEVER;
    int64_t due_ms = core->needs_review ? 0 : core->deadline_ms;
    due_ms = MIN(due_ms, held_due_ms(parts->held));
    due_ms = MIN(due_ms, reporter_due_ms(parts->reporter));
    return core->poller ? MIN(due_ms, poller_due_ms(core->poller)) : due_ms;
}

void sdk_core_tick(SdkCore *core, SdkTime now) {
    SdkParts *parts = &core->parts;
    if (core->needs_review) {
        core->needs_review = false;
        reporter_nudge(parts->reporter, now);
        advance(core, now);
    }
    if (core->deadline_ms <= now.monotonic_ms)
        pass_deadline(core);
    if (parts->phase == SDK_STOPPED)
        return;
    held_tick(parts->held, now);
    if (core->poller)
        poller_tick(core->poller, now);
    reporter_tick(parts->reporter, now);
}

void sdk_core_poll_ended(SdkCore *core, int64_t sequence, const SdkCallEnd *end,
                         const LinkReply *reply, SdkTime now) {
    if (poller_call_ended(core->poller, sequence, end, reply, now))
        core->parts.phase = SDK_STOPPED;
}

void sdk_core_callback_ended(SdkCore *core, const SdkCallEnd *end, bool is_in_touch, SdkTime now) {
    if (reporter_call_ended(core->parts.reporter, end, is_in_touch, now))
        advance(core, now);
}

void sdk_core_report_ended(SdkCore *core, const SdkCallEnd *end, SdkTime now) {
    sdk_core_callback_ended(core, end, poller_is_in_touch(core->poller), now);
}

void sdk_core_run_ended(SdkCore *core, const LinkResult *result, SdkTime now) {
    SdkParts *parts = &core->parts;
    held_remove(parts->held, result->id);
    outbox_add_result(parts->outbox, result);
    if (!core->poller) /* A centre repeats a start only at once, so time alone ages the ledger. */
        ledger_age(parts->ledger, now.monotonic_ms, 0, 0);
    ledger_note_ended(parts->ledger, result->id);
    core->needs_review = true;
}

void sdk_core_note_output(SdkCore *core) {
    core->needs_review = true;
}

SdkParts *sdk_core_parts(SdkCore *core) {
    return &core->parts;
}

int64_t sdk_core_lease_ms(const SdkCore *core) {
    return core->poller ? poller_lease_ms(core->poller) : 0;
}

SdkCore *sdk_core_new(const SdkSetup *setup, const SdkHost *host) {
    SdkCore *core = g_new(SdkCore, 1);
    *core = (SdkCore){
        .parts = { .host = *host, .description = setup->description, .ledger = ledger_new() },
        .grace_ms = MIN(setup->grace_ms, SDK_NEVER / 2),
        .deadline_ms = SDK_NEVER,
    };
    SdkParts *parts = &core->parts;
    parts->servers = servers_make(&parts->host, setup->servers, setup->seed);
    parts->held = held_new(&parts->host, &parts->description);
    parts->outbox = outbox_open(&parts->description.sender, host->filled, host->data);
    parts->reporter =
        reporter_new(&parts->host, &parts->servers, parts->outbox, !setup->serves_xxl_job);
    core->poller = setup->serves_xxl_job ? NULL : poller_new(parts);
    return core;
}

void sdk_core_free(SdkCore *core) {
    SdkParts *parts = &core->parts;
    g_clear_pointer(&core->poller, poller_free);
    reporter_free(parts->reporter);
    outbox_close(parts->outbox);
    ledger_free(parts->ledger);
    held_free(parts->held);
    servers_clear(&parts->servers);
    g_free(core);
}
