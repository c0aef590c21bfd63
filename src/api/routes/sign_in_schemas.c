#include "api/routes/sign_in_schemas.h"

#include "api/auth/secret.h"
#include "api/routes/schemas.h"

/* clang-format off */
static const Schema sign_in_method = { "SignInMethod", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "label", TYPE_TEXT, .required = true },
    { "url", TYPE_TEXT,
      .help = "Where to send a browser, with ?to=PAGE. Without it, the method takes a password." },
) };

const Schema sign_in_methods_reply = { "SignInMethods", MEMBERS(
    { "items", TYPE_OBJECT, .required = true, .list = true, .schema = &sign_in_method },
) };

const Schema login_body = { "LoginRequest", MEMBERS(
    { "name", .type = TYPE_TEXT },
    { "password", TYPE_TEXT, .max = PASSWORD_MAX },
    { "code", TYPE_TEXT, .help = "In place of those: what the browser showed" },
    { "verifier", TYPE_TEXT, .help = "With it: the text whose SHA-256 the link had as ?cli=" },
    { "label", TYPE_TEXT, .max = 200, .help = "Where the token is used" },
    { "expires", TYPE_TIME, .help = "By default in 30 days" },
) };

const Schema personal_token_reply = { "PersonalToken", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "user", TYPE_TEXT, .required = true },
    { "label", .type = TYPE_TEXT },
    { "created", TYPE_TIME, .required = true },
    { "expires", TYPE_TIME, .required = true },
    { "current", TYPE_BOOLEAN, .help = "This request was made with it" },
    { "token", TYPE_TEXT, .help = "Only when it has just been made" },
) };

const Schema personal_tokens_reply = { "PersonalTokens", MEMBERS(
    { "items", TYPE_OBJECT, .required = true, .list = true, .schema = &personal_token_reply },
) };

const Schema group_body = { "GroupRequest", MEMBERS(
    { "roles", TYPE_TEXT, .required = true, .map = true, .choices = ROLE_CHOICES,
      .help = "By app, or * for all apps" },
) };

const Schema group_reply = { "Group", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "roles", TYPE_TEXT, .required = true, .map = true, .choices = ROLE_CHOICES },
) };
/* clang-format on */
