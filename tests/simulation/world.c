/* Virtual time, chance and the history. */
#include "database.h"

typedef struct {
    int64_t at;
    uint64_t serial;
    Node *node;
    Happening *happen;
    void *data;
} Entry;

typedef struct {
    void *data;
    GDestroyNotify release;
} Owned;

static void owned_clear(void *data) {
    const Owned *owned = data;
    owned->release(owned->data);
}

void *world_own(World *world, void *data, GDestroyNotify release) {
    g_array_append_vals(world->owned, &(Owned){ data, release }, 1);
    return data;
}

World *world_new(uint32_t seed) {
    World *world = g_new(World, 1);
    *world = (World){
        .seed = seed,
        .random = g_rand_new_with_seed(seed),
        .now_at = HOUR_MS,
        .agenda = g_array_new(false, false, sizeof(Entry)),
        .owned = g_array_new(false, false, sizeof(Owned)),
        .history = g_ptr_array_new_with_free_func(g_free),
        .violations = g_ptr_array_new_with_free_func(g_free),
        .workers = g_ptr_array_new(),
        .facts = g_ptr_array_new(),
        .attempts = g_hash_table_new(NULL, NULL),
        .retried = g_hash_table_new(NULL, NULL),
        .backfilled = g_hash_table_new(NULL, NULL),
        .skipped = g_hash_table_new(NULL, NULL),
        .settled_items = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .answered = g_array_new(false, false, sizeof(int64_t)),
    };
    g_array_set_clear_func(world->owned, owned_clear);
    world->database = database_new(world);
    return world;
}

void world_free(World *world) {
    g_array_unref(world->owned);
    database_free(world->database);
    g_array_unref(world->answered);
    g_hash_table_unref(world->settled_items);
    g_hash_table_unref(world->skipped);
    g_hash_table_unref(world->backfilled);
    g_hash_table_unref(world->retried);
    g_hash_table_unref(world->attempts);
    g_ptr_array_unref(world->facts);
    g_ptr_array_unref(world->workers);
    g_ptr_array_unref(world->violations);
    g_ptr_array_unref(world->history);
    g_array_unref(world->agenda);
    g_rand_free(world->random);
    g_free(world);
}

/* The agenda is a binary heap. */

static bool is_before(const Entry *a, const Entry *b) {
    return a->at != b->at ? a->at < b->at : a->serial < b->serial;
}

static void push(World *world, Entry entry) {
    entry.serial = ++world->agenda_serial;
    guint place = world->agenda->len;
    Entry *heap = (Entry *)g_array_set_size(world->agenda, place + 1)->data;
    for (; place > 0 && is_before(&entry, &heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = entry;
}

static Entry pop(World *world) {
    Entry *heap = (Entry *)world->agenda->data;
    guint count = world->agenda->len - 1, place = 0;
    Entry first = heap[0], last = heap[count];
    for (guint child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    g_array_set_size(world->agenda, count);
    return first;
}

void world_after(World *world, int64_t delay_ms, Happening *happen, void *data) {
    if (delay_ms != NEVER_MS)
        push(world, (Entry){ world->now_at + MAX(delay_ms, 0), .happen = happen, .data = data });
}

void node_after(Node *node, int64_t delay_ms, Happening *happen, void *data) {
    if (delay_ms != NEVER_MS)
        push(node->world, (Entry){ node->world->now_at + MAX(delay_ms, 0), 0, node, happen, data });
}

void world_run(World *world, int64_t for_ms) {
    int64_t until_at = world->now_at + for_ms;
    while (world->agenda->len > 0 && g_array_index(world->agenda, Entry, 0).at <= until_at) {
        Entry entry = pop(world);
        world->now_at = entry.at;
        if (entry.node && entry.node->frozen_until_at > entry.at && !entry.node->is_dead) {
            entry.at = entry.node->frozen_until_at;
            push(world, entry);
        } else if (!entry.node || !entry.node->is_dead) {
            entry.happen(world, entry.data);
        }
    }
    world->now_at = until_at;
}

int64_t world_clock(const World *world) {
    return WORLD_START_MS + world->now_at - HOUR_MS + world->stepped_ms;
}

bool world_chance(World *world, double probability) {
    return world->is_rough && g_rand_double(world->random) < probability;
}

int64_t world_between(World *world, int64_t low, int64_t high) {
    return low + (int64_t)(g_rand_int(world->random) % (uint64_t)(high - low + 1));
}

G_GNUC_PRINTF(2, 0)
static char *dated(const World *world, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_strdup_printf("%8.3f s  %s", (double)(world->now_at - HOUR_MS) / 1000, text);
}

void world_note(World *world, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(world->history, dated(world, format, arguments));
    va_end(arguments);
}

void world_violate(World *world, int64_t run_id, const char *format, ...) {
    if (world->violations->len == 0) {
        world->violating_run = run_id;
        world->violated_in = world->history->len;
    }
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(world->violations, dated(world, format, arguments));
    va_end(arguments);
}
