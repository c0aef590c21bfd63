/* Runs seeds, and tells the story of the first that breaks a promise. */
#include <stdio.h>

#include "database.h"

enum {
    HISTORY_LINES = 30,
    VIOLATION_LINES = 5,
};

typedef struct {
    char *seeds;
    int seconds, extra_jobs;
    int64_t firings;
    gboolean is_verbose;
} Options;

static double since_start(int64_t clock_ms) {
    return clock_ms ? (double)(clock_ms - WORLD_START_MS) / 1000 : 0;
}

static void print_firing(const World *world, int64_t run_id) {
    const Run *named = database_run(world->database, run_id);
    if (!named)
        return;
    printf("It is run %" PRId64 " of job %s. Its firing is stored as:\n", run_id,
           database_job(world->database, named->job_id)->name);
    for (const Row *row = g_hash_table_lookup(world->database->rows, id_key(named->firing)); row;
         row = row->next) {
        const Run *run = &row->run;
        printf("  %" PRId64 " %s, shard %d, attempt %d: %s %s on %s; due %.3f, from %.3f to %.3f\n",
               run->id, cause_name(run->cause), run->shard, run->attempt,
               run_state_name(run->state), run->reason ? reason_name(run->reason) : "",
               run->executor ? run->executor : "none", since_start(run->due_ms),
               since_start(run->started_ms), since_start(run->ended_ms));
        const Attempt *attempt = attempt_of(world, run->id);
        if (attempt)
            printf("    It really worked from %.3f s for %" PRId64 " ms, and said %s.\n",
                   (double)(attempt->began_at - HOUR_MS) / 1000,
                   attempt->ended_at - attempt->began_at, run_state_name(attempt->reported));
    }
}

static void print_story(const World *world, bool is_verbose) {
    printf("Seed %u, with %d nodes on a %s store, breaks a promise. What led to it:\n", world->seed,
           world->machine_count, world->is_shared ? "shared" : "local");
    guint until = world->violated_in;
    for (guint i = is_verbose ? 0 : until - MIN(until, HISTORY_LINES); i < until; i++)
        puts(world->history->pdata[i]);
    for (guint i = 0; i < MIN(world->violations->len, VIOLATION_LINES); i++)
        printf("%s  <-- BROKEN\n", (const char *)world->violations->pdata[i]);
    print_firing(world, world->violating_run);
}

static void note_log(const char *domain, GLogLevelFlags level, const char *message, void *world) {
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL))
        g_log_default_handler(domain, level, message, NULL);
    else
        world_note(world, "%s", message);
}

static int simulate(const Options *options) {
    char *rest = NULL;
    guint64 first = g_ascii_strtoull(options->seeds ? options->seeds : "1-", &rest, 10);
    guint64 last = !*rest ? first : rest[1] ? g_ascii_strtoull(rest + 1, NULL, 10) : UINT32_MAX;
    int64_t until_us = g_get_monotonic_time() + options->seconds * G_TIME_SPAN_SECOND;
    int64_t firings = 0, attempts = 0;
    guint64 seed = first;
    for (; seed <= last && firings < options->firings &&
           (!options->seconds || g_get_monotonic_time() < until_us);
         seed++) {
        g_autoptr(World) world = world_new((uint32_t)seed);
        g_log_set_default_handler(note_log, world);
        storm_weather(world, options->extra_jobs);
        if (world->violations->len > 0) {
            print_story(world, options->is_verbose);
            return 1;
        }
        firings += world->database->firing_count;
        attempts += g_hash_table_size(world->attempts);
    }
    printf("Seeds %" PRIu64 " to %" PRIu64 " kept every promise: %" PRId64 " firings, and %" PRId64
           " runs on executors.\n",
           first, seed - 1, firings, attempts);
    return attempts == 0;
}

int main(int argc, char **argv) {
    Options options = { .firings = INT64_MAX };
    const GOptionEntry entries[] = {
        { "seeds", 0, 0, G_OPTION_ARG_STRING, &options.seeds,
          "N, FIRST-LAST or FIRST- (default: 1-)", "SEEDS" },
        { "seconds", 0, 0, G_OPTION_ARG_INT, &options.seconds, "Begin no seed after this long",
          "N" },
        { "firings", 0, 0, G_OPTION_ARG_INT64, &options.firings, "Begin no seed after this many",
          "N" },
        { "jobs", 0, 0, G_OPTION_ARG_INT, &options.extra_jobs,
          "Add jobs that fire 4 times a second", "N" },
        { "verbose", 0, 0, G_OPTION_ARG_NONE, &options.is_verbose,
          "Print a failure's whole history", NULL },
        { 0 },
    };
    g_autoptr(GOptionContext) context =
        g_option_context_new("- runs clusters through faults, in virtual time");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error) || argc > 1) {
        g_printerr("simulation: %s\n",
                   error ? error->message : "it takes only options; see --help");
        return 2;
    }
    g_autofree char *seeds G_GNUC_UNUSED = options.seeds;
    return simulate(&options);
}
