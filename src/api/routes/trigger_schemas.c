#include "api/routes/trigger_schemas.h"

#include "api/resources/triggers.h"
#include "api/routes/schemas.h"
#include "model/batch/firing_key.h"

/* clang-format off */
const Schema trigger_body = { "TriggerRequest", MEMBERS(
    { "params", TYPE_TEXT, .max = TRIGGER_PARAMS_MAX, .help = "In place of the job's" },
    { "inputs", TYPE_TEXT, .map = true, .max = TRIGGER_PARAMS_MAX,
      .help = "Values for the inputs that the job declares" },
    { "at", TYPE_TIME, .help = "Wait until then, such as +30m. It becomes the firing's `due`." },
    { "key", TYPE_TEXT, .min = 1, .max = FIRING_KEY_BYTES_MAX,
      .help = "A repeat with this key gets the same firing. Or the header Idempotency-Key." },
    { "due", TYPE_TIME, .help = "By default now" },
    { "executor", TYPE_TEXT, .help = "The name of the one to run on" },
) };

const Schema trigger_reply = { "Triggered", MEMBERS(
    { "firing", TYPE_INTEGER, .required = true },
    { "due", TYPE_TIME, .help = "With `at` or `key`" },
    { "existing", TYPE_BOOLEAN, .help = "With `key`: an earlier trigger made the firing" },
    { "warnings", TYPE_TEXT, .list = true },
) };

const Schema cancel_body = { "CancelRequest", MEMBERS(
    { "key", TYPE_TEXT, .required = true, .min = 1, .max = FIRING_KEY_BYTES_MAX },
) };

const Schema cancel_reply = { "Cancelled", MEMBERS(
    { "firing", TYPE_INTEGER, .required = true },
    { "due", TYPE_TIME, .required = true },
) };

const Schema delayed_reply = { "DelayedFirings", MEMBERS(
    { "items", TYPE_OBJECT, .required = true, .list = true, .schema = &run_reply },
    { "next", TYPE_TEXT, .help = "The next page's cursor; absent on the last page" },
    { "count", TYPE_INTEGER, .help = "On the first page: how many wait, counted up to 100,000" },
) };
/* clang-format on */
