/* residence.h: what the engine knows of a resident job's shards. None of it is stored, since a new
 * owner can tell it from the job's open runs. */
#pragma once
#include "engine/state/state.h"

typedef struct {
    LiveRun *run; /* Its open run, or NULL. Good only during one review. */
    bool is_disabled;
    int32_t exits;     /* Of runs that ended soon after their start, in a row. */
    int64_t resume_at; /* Its next run starts no earlier. */
    GRefString *home;  /* The key of the executor that it belongs on; NULL for any. */
} ResidentShard;

struct Residence {
    LiveJob *job;
    Span review;
    int64_t review_at;
    int32_t version; /* Of the job, when `shards` was made. */
    int64_t version_at;
    char *files;           /* Names the artifact and the image that the job fetches, or is NULL. */
    int32_t files_version; /* The first that is known to have had them. */
    uint64_t dealt;        /* The signature of the deal that gave the homes, or 0. */
    int32_t count;
    ResidentShard *shards;
};

static inline bool resident_is_at_work(const LiveRun *run) {
    return run && run->phase == PHASE_RUNNING && run->accepted;
}

static inline bool resident_has_lasted(const Engine *engine, const LiveRun *run, int64_t for_ms) {
    return resident_is_at_work(run) && engine->steady - run->started_at >= for_ms;
}
