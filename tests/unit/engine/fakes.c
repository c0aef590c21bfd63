/* Executors with the habits of the real ones, and the network between them and the nodes. */
#include "model/job/placeholder.h"
#include "world.h"

#define CALL_TIMEOUT_MS (3 * SECOND_MS)
#define HEARTBEAT_EXPIRY_MS (90 * SECOND_MS)
#define LINK_LEASE_MS (30 * SECOND_MS)
#define TAKEN (-1)

typedef struct {
    Node *node;
    int node_life;
    Fake *fake; /* NULL if nothing has that name. */
    Effect effect;
} Call;

typedef struct {
    Fake *fake;
    int spell;
} Spell;

static void set_incarnation(Fake *fake, Executor *executor) {
    g_autofree char *text = g_strdup_printf("%s-%d", executor->name, fake->life);
    g_clear_pointer(&executor->incarnation, g_ref_string_release);
    executor->incarnation = fake->kind == FAKE_LINKED ? g_ref_string_new(text) : NULL;
}

Fake *fake_new(World *world, FakeKind kind, const char *name) {
    Fake *fake = g_new(Fake, 1);
    *fake = (Fake){
        .world = world,
        .kind = kind,
        .executor = executor_new(),
        .working = g_ptr_array_new(),
        .offers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
    };
    Executor *executor = fake->executor;
    executor->app_id = 1;
    executor->name = g_ref_string_new(name);
    set_incarnation(fake, executor);
    if (kind == FAKE_LINKED) {
        executor->kind = EXECUTOR_LINKED;
        executor->capacity = 100;
        executor->heeds_cut_off = true;
        executor->gives_outputs = true;
        executor->handlers = g_strsplit("work", ",", -1);
    }
    g_ptr_array_add(world->fakes, fake);
    return fake;
}

Fake *fake_add(World *world, FakeKind kind, const char *name) {
    Fake *fake = fake_new(world, kind, name);
    fake_announce(fake);
    return fake;
}

void fake_free(void *fake) {
    Fake *freed = fake;
    executor_unref(freed->executor);
    g_ptr_array_unref(freed->working);
    g_hash_table_unref(freed->offers);
    g_free(freed);
}

void fake_announce(Fake *fake) {
    World *world = fake->world;
    fake->listed = true;
    for (int i = 0; i < world->node_count; i++)
        if (world->nodes[i].engine)
            engine_executor_up(world->nodes[i].engine, fake->executor, world_clock(world));
    nodes_pump(world);
}

void fake_depart(Fake *fake, Departure why) {
    World *world = fake->world;
    fake->listed = false;
    for (int i = 0; i < world->node_count; i++)
        if (world->nodes[i].engine)
            engine_executor_down(world->nodes[i].engine, fake->executor, why, world_clock(world));
    nodes_pump(world);
}

static Executor *describe_anew(Fake *fake) {
    g_autoptr(Executor) old = fake->executor;
    fake->executor = executor_copy(old);
    return fake->executor;
}

void fake_drain(Fake *fake) {
    describe_anew(fake)->draining = true;
    fake_announce(fake);
}

void fake_set_quiet(Fake *fake, bool quiet) {
    describe_anew(fake)->quiet = quiet;
    fake_announce(fake);
}

/* Interned, since an event on its way owns no text. */
static const char *outputs_of(World *world, const Start *start) {
    const char *outputs = behaviour_of(world, start->run.job_id)->outputs;
    if (!outputs || start->reported != RUN_SUCCEEDED)
        return NULL;
    g_autofree char *text =
        placeholders_expand(outputs, job_by_id(world, start->run.job_id), &start->run, ESCAPE_JSON);
    return g_intern_string(text);
}

static void report(World *world, void *data) {
    Start *start = data;
    const Fake *fake = start->caller ? NULL : start->fake;
    bool is_forgotten = fake ? fake->kind == FAKE_LINKED && fake->life != start->life
                             : start->caller->life != start->life;
    if (start->acknowledged || is_forgotten)
        return;
    if (!fake || (fake->health == HEALTH_WELL && !world_chance(world, 0.02))) {
        const App *app = world->apps->pdata[start->run.app_id - 1];
        Event event = { EVENT_RESULT,
                        start->run.id,
                        .state = start->reported,
                        .message = start->reported == RUN_SUCCEEDED ? "12 files" : "disk full",
                        .outputs = outputs_of(world, start),
                        .from_outside = true,
                        .key = app->key };
        nodes_deliver(world, start->caller, &event, start);
    }
    if (fake && fake->kind != FAKE_GO)
        world_after(world, fake->kind == FAKE_JAVA ? 30 * SECOND_MS : SECOND_MS, report, start,
                    NULL);
}

static void stop_working(World *world, Start *start, RunState truth) {
    start->ended_ms = world->elapsed_ms;
    start->truth = start->reported = truth;
    if (start->fake)
        g_ptr_array_remove(start->fake->working, start);
}

static void finish(World *world, void *data) {
    Start *start = data;
    if (start->ended_ms)
        return;
    Behaviour *behaviour = behaviour_of(world, start->run.job_id);
    bool may_fail = !behaviour->failing_shard || behaviour->failing_shard == start->run.shard + 1;
    bool fails = (may_fail && behaviour->failures-- > 0) || world_chance(world, 0.1);
    stop_working(world, start, fails ? RUN_FAILED : RUN_SUCCEEDED);
    if (behaviour->lost_results-- <= 0)
        report(world, start);
}

static Start *start_new(World *world, Fake *fake, const Run *run) {
    Start *start = g_new(Start, 1);
    *start = (Start){ run_copy(run), fake, .life = fake ? fake->life : 0,
                      .started_ms = world->elapsed_ms };
    promises_check_start(world, start);
    g_ptr_array_add(world->starts, start);
    g_hash_table_insert(world->start_ids, &start->run.id, start);
    if (fake)
        g_ptr_array_add(fake->working, start);
    return start;
}

static Start *begin(World *world, Fake *fake, const Run *run) {
    int64_t takes_ms = behaviour_of(world, run->job_id)->takes_ms;
    if (world->is_rough)
        takes_ms = world_between(world, 1, takes_ms * 2);
    Start *start = start_new(world, fake, run);
    world_after(world, takes_ms, finish, start, NULL);
    return start;
}

static void answer(const Call *call, EventKind kind) {
    Event event = { kind, call->effect.run.id, .serial = call->effect.serial,
                    .message = kind == EVENT_UNREACHABLE ? "connection refused" : NULL };
    event.runs_no_scripts =
        kind == EVENT_REFUSED && call->fake->refuses_scripts && call->effect.job->spec->script;
    if (call->node->life == call->node_life)
        nodes_deliver(call->node->world, call->node, &event, NULL);
}

static Start *working_on(const Fake *fake, int32_t job_id) {
    for (guint i = 0; i < fake->working->len; i++)
        if (((Start *)fake->working->pdata[i])->run.job_id == job_id)
            return fake->working->pdata[i];
    return NULL;
}

static EventKind serve_stock(World *world, Fake *fake, const Effect *effect) {
    int32_t job_id = effect->run.job_id;
    if (effect->kind == EFFECT_START) {
        if ((fake->kind == FAKE_GO && working_on(fake, job_id)) ||
            (fake->refuses_scripts && effect->job->spec->script))
            return EVENT_REFUSED;
        begin(world, fake, &effect->run);
        return EVENT_ACCEPTED;
    }
    if (effect->kind != EFFECT_KILL) {
        fake->probes++;
        bool busy = effect->kind == EFFECT_IDLE_BEAT && working_on(fake, job_id);
        return busy && world->flaw != FLAW_BUSY_READ_AS_IDLE ? EVENT_BUSY : EVENT_IDLE;
    }
    fake->kills++;
    for (Start *start; (start = working_on(fake, job_id));) {
        stop_working(world, start, RUN_KILLED);
        start->reported = fake->kind == FAKE_GO ? RUN_SUCCEEDED : RUN_FAILED;
        report(world, start);
    }
    return EVENT_KILL_ANSWERED;
}

static void call_clear(void *call) {
    effect_clear(&((Call *)call)->effect);
}

static void call_release(void *call) {
    g_rc_box_release_full(call, call_clear);
}

static void time_out(World *world, void *data) {
    const Call *call = data;
    if (call->effect.kind == EFFECT_START)
        answer(call, world->flaw == FLAW_RESEND_IN_DOUBT ? EVENT_UNREACHABLE : EVENT_IN_DOUBT);
    else
        answer(call, call->effect.kind == EFFECT_KILL ? EVENT_KILL_UNANSWERED : EVENT_SILENT);
}

static void reach_stock(World *world, void *data) {
    Call *call = data;
    Fake *fake = call->fake;
    if (!fake || fake->health == HEALTH_DOWN) {
        if (call->effect.kind == EFFECT_START)
            answer(call, EVENT_UNREACHABLE);
        else
            time_out(world, call);
        return;
    }
    if (fake->health == HEALTH_HANGING && world->flaw == FLAW_BLOCKING_SEND)
        node_freeze(call->node, CALL_TIMEOUT_MS);
    if (fake->health == HEALTH_WELL && !world_chance(world, 0.005)) {
        EventKind kind = serve_stock(world, fake, &call->effect);
        if (!world_chance(world, 0.005)) {
            answer(call, kind);
            return;
        }
    }
    world_after(world, CALL_TIMEOUT_MS, time_out, g_rc_box_acquire(call), call_release);
}

static void note_offer(Fake *fake, int64_t run_id, int64_t offer) {
    g_hash_table_insert(fake->offers, g_memdup2(&run_id, sizeof run_id), GINT_TO_POINTER(offer));
}

static EventKind take_offer(World *world, Fake *fake, const Effect *effect) {
    int64_t known = GPOINTER_TO_INT(g_hash_table_lookup(fake->offers, &effect->run.id));
    if (known == TAKEN)
        return EVENT_ACCEPTED;
    if (effect->serial <= known || fake->executor->draining ||
        fake->working->len >= (guint)fake->executor->capacity) {
        note_offer(fake, effect->run.id, MAX(known, effect->serial));
        return EVENT_FULL;
    }
    note_offer(fake, effect->run.id, TAKEN);
    begin(world, fake, &effect->run)->continues =
        effect->job->spec->when_cut_off == CUT_OFF_CONTINUE;
    return EVENT_ACCEPTED;
}

static EventKind take_cancel(World *world, Fake *fake, const Effect *effect) {
    fake->kills++;
    Start *start = g_hash_table_lookup(world->start_ids, &effect->run.id);
    if (!start) { /* It has overtaken its offer. */
        note_offer(fake, effect->run.id, TAKEN);
        Event event = { EVENT_RESULT, effect->run.id, .state = RUN_KILLED };
        nodes_deliver(world, NULL, &event, NULL);
    } else if (!start->ended_ms) {
        stop_working(world, start, effect->run.state);
        report(world, start);
    }
    return EVENT_KILL_ANSWERED;
}

static void reach_linked(World *world, void *data) {
    const Call *call = data;
    Fake *fake = call->fake;
    const Effect *effect = &call->effect;
    if (!fake || fake->health != HEALTH_WELL || (!fake->is_near && world_chance(world, 0.01)) ||
        !g_str_equal(fake->executor->incarnation, effect->executor->incarnation))
        return;
    if (effect->kind == EFFECT_RESHARD) {
        fake->reshards++;
        return;
    }
    Event event = { .run_id = effect->run.id, .serial = effect->serial };
    event.kind = effect->kind == EFFECT_START ? take_offer(world, fake, effect)
                                              : take_cancel(world, fake, effect);
    if (!world_chance(world, 0.01))
        nodes_deliver(world, NULL, &event, NULL);
}

static void make_call(World *world, void *data) {
    const Call *call = data;
    if (call->effect.kind != EFFECT_START)
        return;
    bool is_down = call->fake ? call->fake->health == HEALTH_DOWN
                              : g_str_has_suffix(call->effect.job->spec->http->url, "/down");
    if (is_down) {
        answer(call, EVENT_UNREACHABLE);
        return;
    }
    Start *start = begin(world, call->fake, &call->effect.run);
    start->caller = call->node;
    start->life = call->node_life;
}

static Fake *fake_named(const World *world, const char *name) {
    for (guint i = 0; i < world->fakes->len; i++)
        if (g_str_equal(((Fake *)world->fakes->pdata[i])->executor->name, name))
            return world->fakes->pdata[i];
    return NULL;
}

void fakes_perform(Node *node, const Effect *effect) {
    World *world = node->world;
    const Executor *executor = effect->executor;
    Call *call = g_rc_box_new(Call);
    *call = (Call){ node, node->life, executor ? fake_named(world, executor->name) : NULL,
                    effect_copy(effect) };
    Happening *reach = executor && executor->kind == EXECUTOR_LINKED ? reach_linked : reach_stock;
    if (!executor || (effect->job && effect->job->spec->http))
        reach = make_call;
    world_after(world, call->fake && call->fake->is_near ? 1 : world_latency(world), reach, call,
                call_release);
}

static void cancel_when_cut_off(World *world, void *data) {
    const Spell *spell = data;
    for (guint i = spell->fake->working->len; spell->fake->spell == spell->spell && i-- > 0;) {
        Start *start = spell->fake->working->pdata[i];
        if (start->continues)
            continue;
        stop_working(world, start, RUN_LOST);
        report(world, start);
    }
}

static void expire(World *world G_GNUC_UNUSED, void *data) {
    const Spell *spell = data;
    Fake *fake = spell->fake;
    if (fake->spell == spell->spell && fake->listed && fake->executor->source != SOURCE_FIXED)
        fake_depart(fake, DEPARTURE_EXPIRED);
}

static void fall_silent(Fake *fake, Health health) {
    World *world = fake->world;
    fake->health = health;
    Spell spell = { fake, ++fake->spell };
    for (guint i = 0; i < fake->working->len; i++)
        ((Start *)fake->working->pdata[i])->was_cut_off = true;
    bool linked = fake->kind == FAKE_LINKED;
    if (linked)
        world_after(world, LINK_LEASE_MS * 2 / 3, cancel_when_cut_off,
                    g_memdup2(&spell, sizeof spell), g_free);
    world_after(world, linked ? LINK_LEASE_MS : HEARTBEAT_EXPIRY_MS, expire,
                g_memdup2(&spell, sizeof spell), g_free);
}

void fake_kill(Fake *fake) {
    fall_silent(fake, HEALTH_DOWN);
    while (fake->working->len)
        stop_working(fake->world, fake->working->pdata[0], RUN_LOST);
    fake->life++;
}

void fake_hang(Fake *fake) {
    fall_silent(fake, HEALTH_HANGING);
}

void fake_recover(Fake *fake) {
    if (fake->health == HEALTH_DOWN) {
        if (fake->kind == FAKE_LINKED)
            fake_depart(fake, DEPARTURE_DEAD);
        g_hash_table_remove_all(fake->offers);
        set_incarnation(fake, describe_anew(fake));
        fake->executor->draining = false;
    }
    fake->health = HEALTH_WELL;
    fake->spell++;
    fake_announce(fake);
}
