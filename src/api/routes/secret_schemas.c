#include "api/routes/secret_schemas.h"

#include "api/call/call.h"
#include "model/app/secrets.h"

/* clang-format off */
const Schema secrets_query = { "SecretsQuery", MEMBERS(
    { "app", TYPE_TEXT, .help = "Only this app" },
    { "limit", TYPE_INTEGER, .min = 1, .max = PAGE_MAX, .help = "By default 100" },
    { "cursor", TYPE_TEXT, .help = "The `next` of the page before" },
) };

const Schema secret_body = { "SecretRequest", MEMBERS(
    { "value", TYPE_TEXT, .required = true, .max = SECRET_VALUE_MAX,
      .help = "It can never be read back" },
) };

const Schema secret_reply = { "Secret", MEMBERS(
    { "app", TYPE_TEXT, .required = true },
    { "name", TYPE_TEXT, .required = true },
    { "version", TYPE_INTEGER, .required = true, .help = "How often it has been set" },
    { "changed", TYPE_TIME, .required = true },
    { "changed_by", .type = TYPE_TEXT },
    { "used_by", TYPE_TEXT, .required = true, .list = true,
      .help = "Up to 100 jobs and workflows, as APP/NAME" },
    { "used_by_more", TYPE_BOOLEAN, .help = "More use it than are listed" },
    { "warnings", TYPE_TEXT, .list = true, .help = "Only when it is set" },
) };
/* clang-format on */
