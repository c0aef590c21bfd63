/* owner.h: runs the engine for the partitions that this node owns, and routes events and commands
 * to the owners of the others. This is the part that other threads may call. */
#pragma once
#include "engine/clock_step.h"
#include "engine/command.h"

typedef struct Owner Owner;

/* The store's clock, as this node follows it. */
int64_t owner_now_ms(const Owner *owner);

/* Whether the store is writable and this node has loaded its share. Never blocks. */
bool owner_is_ready(Owner *owner, GError **error);

/* The last step of the clock that this node has seen within a day. Never blocks. */
bool owner_recent_clock_step(Owner *owner, ClockStep *out);

typedef struct {
    /* The run that the command made or ended, the number of instants that a backfill left out, or
     * that its cancellation dropped. */
    int64_t number;
    int64_t due_ms; /* Of that run. An owner of the first release leaves it 0. */
    bool is_repeat; /* The trigger's key had that firing already. */
} CommandResult;

/* Has the job's owner, on any node, commit the command or refuse it. Never blocks. `done` is called
 * once, on any thread or from in here, and must not block. */
typedef void (*CommandDone)(CommandResult result, const GError *error, void *data);
void owner_command_start(Owner *owner, const Command *command, CommandDone done, void *data);

/* The rest block, so the loop's thread must not call them. */

/* As owner_command_start, but they wait. The second gives the result's number, if that is wanted.
 */
bool owner_await_command(Owner *owner, const Command *command, CommandResult *out, GError **error);
bool owner_command(Owner *owner, const Command *command, int64_t *out_result, GError **error);

/* Call after committing definitions. Returns when this node acts on them, or after a few seconds.
 */
void owner_await_revision(Owner *owner, int64_t revision);

/* The nodes with their partitions and skew, as GET /api/v1/cluster gives them: {"store": "sqlite",
 * "partitions": 64, "unowned": 0, "nodes": [{"id", "name", "url", "version", "started", "seen",
 * "live", "stopping", "skew_ms", "partitions": [0, 1]}]}. The caller owns it. */
json_t *owner_describe_cluster(Owner *owner, GError **error);
