/* notices.h: writes a notice when a job's trouble begins, lasts or ends. alert/ sends them on. */
#pragma once
#include "engine/state/state.h"

void notices_firing_ended(Engine *engine, const Firing *firing);
void notices_missed(Engine *engine, const LiveRun *record);
void notices_slow(Engine *engine, const LiveRun *run);

/* For a run that stays open though its executor has been unheard for `lost_after`. The recovery
 * follows by itself when its firing succeeds. A repeat, as after a takeover, adds no message. */
void notices_unheard(Engine *engine, const LiveRun *run);

/* A resident job's runs do not end, so it recovers when all of them have lasted. */
void notices_resident_trouble(Engine *engine, const LiveRun *run, NoticeKind kind);
void notices_resident_well(Engine *engine, const LiveRun *example);

/* Says whether this node can read the job's stored definition, and those that it rests on. Call it
 * whenever one of them was just loaded or defined. */
void notices_set_unreadable(Engine *engine, LiveJob *job, bool unreadable);

/* For a step of the clock that is worth telling, after the engine's time has followed it. */
void notices_clock_stepped(Engine *engine, int64_t by_ms);

/* For an instant that came due at due_ms: the job has stalled if an earlier firing still waits. */
void notices_check_stalled(Engine *engine, LiveJob *job, int64_t due_ms);

/* Sets the timer of `expect_success_within`, for a job that was just loaded or defined. */
void notices_plan(Engine *engine, LiveJob *job);
void notices_on_silence(Engine *engine, Span *span);
void notices_forget(Engine *engine, LiveJob *job);
