#include "world.h"

typedef struct {
    int64_t at_ms;
    uint64_t serial;
    Happening *happen;
    void *data;
    GDestroyNotify release;
} Appointment;

static void appointment_free(Appointment *appointment) {
    if (appointment->release)
        appointment->release(appointment->data);
    g_free(appointment);
}

static int compare_appointments(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    const Appointment *left = a;
    const Appointment *right = b;
    if (left->at_ms != right->at_ms)
        return left->at_ms < right->at_ms ? -1 : 1;
    return left->serial < right->serial ? -1 : 1;
}

void world_after(World *world, int64_t delay_ms, Happening *happen, void *data,
                 GDestroyNotify release) {
    Appointment *appointment = g_new(Appointment, 1);
    *appointment = (Appointment){ world->elapsed_ms + MAX(delay_ms, 0), world->agenda_serial++,
                                  happen, data, release };
    g_sequence_insert_sorted(world->agenda, appointment, compare_appointments, NULL);
}

static Appointment *take_appointment(World *world, int64_t until_ms) {
    GSequenceIter *first = g_sequence_get_begin_iter(world->agenda);
    Appointment *appointment = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
    if (!appointment || appointment->at_ms > until_ms)
        return NULL;
    g_sequence_remove(first);
    return appointment;
}

void world_run(World *world, int64_t for_ms) {
    int64_t until_ms = world->elapsed_ms + for_ms;
    for (Appointment *next; (next = take_appointment(world, until_ms));) {
        world->elapsed_ms = next->at_ms;
        next->happen(world, next->data);
        appointment_free(next);
    }
    world->elapsed_ms = until_ms;
}

static void start_free(void *start) {
    run_clear(&((Start *)start)->run);
    g_free(start);
}

World *world_new(uint32_t seed, int node_count) {
    World *world = g_new0(World, 1);
    world->random = g_rand_new_with_seed(seed);
    world->agenda = g_sequence_new(NULL);
    world->violations = g_ptr_array_new_with_free_func(g_free);
    world->fakes = g_ptr_array_new_with_free_func(fake_free);
    world->starts = g_ptr_array_new_with_free_func(start_free);
    world->start_ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    world->behaviours = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    world->replies = effect_array_new();
    store_open(world);
    put_app(world, "app", "{}");

    /* Long enough ago for the nodes to have settled. */
    world->elapsed_ms = world->stalled_until_ms = -MINUTE_MS;
    world->node_count = node_count;
    for (int i = 0; i < node_count; i++) {
        world->nodes[i].world = world;
        node_start(&world->nodes[i]);
    }
    world_run(world, MINUTE_MS);
    return world;
}

void world_free(World *world) {
    for (int i = 0; i < world->node_count; i++)
        node_crash(&world->nodes[i]);
    for (Appointment *next; (next = take_appointment(world, INT64_MAX));)
        appointment_free(next);
    store_close(world);
    g_array_unref(world->replies);
    g_hash_table_unref(world->behaviours);
    g_hash_table_unref(world->start_ids);
    g_ptr_array_unref(world->starts);
    g_ptr_array_unref(world->fakes);
    g_ptr_array_unref(world->violations);
    g_sequence_free(world->agenda);
    g_rand_free(world->random);
    g_free(world);
}

int64_t world_clock(const World *world) {
    return WORLD_START_MS + world->elapsed_ms + world->stepped_ms;
}

void world_step_clock(World *world, int64_t by_ms) {
    world->stepped_ms += by_ms;
    for (int i = 0; i < world->node_count; i++)
        if (world->nodes[i].engine)
            engine_clock_stepped(world->nodes[i].engine, by_ms, world_clock(world));
    nodes_pump(world);
}

bool world_chance(World *world, double probability) {
    return world->is_rough && g_rand_double(world->random) < probability;
}

int64_t world_between(World *world, int64_t low, int64_t high) {
    return g_rand_int_range(world->random, (gint32)low, (gint32)high + 1);
}

int64_t world_latency(World *world) {
    if (!world->is_rough)
        return 1;
    return world_between(world, 1, world_chance(world, 0.02) ? 2500 : 8);
}

void world_violate(World *world, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(world->violations,
                    g_strdup_printf("%s (at %.3f s)", text, (double)world->elapsed_ms / 1000));
}
