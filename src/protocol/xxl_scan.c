/* The scan goes through a copy of the body that ends in a NUL. Each message is left in that copy,
 * with a NUL in place of its closing quote. */
#include "protocol/xxl_scan.h"

enum {
    SIZE_LIMIT = 1 << 20, /* Too small for more than JSON_TEXT_VALUES_MAX values. */
    DIGITS_LIMIT = 18,    /* So that a number cannot overflow. */
};

static bool take_bytes(char **at, const char *bytes, size_t size) {
    while (**at == ' ')
        ++*at;
    bool is_there = strncmp(*at, bytes, size) == 0;
    *at += is_there ? size : 0;
    return is_there;
}
#define TAKE(at, literal) take_bytes(at, literal, sizeof(literal) - 1)

/* A fraction or an exponent is left over, and then fails as punctuation. */
static bool take_number(char **at, int64_t *out) {
    if (TAKE(at, "0")) {
        *out = 0;
        return true;
    }
    const char *start = *at;
    for (*out = 0; g_ascii_isdigit(**at) && *at - start < DIGITS_LIMIT; ++*at)
        *out = *out * 10 + (**at - '0');
    return *at > start;
}

static bool take_message(char **at, const char **out) {
    *out = "";
    if (TAKE(at, "null"))
        return true;
    if (!TAKE(at, "\""))
        return false;
    *out = *at;
    while ((guchar) * *at >= ' ' && **at != '"' && **at != '\\')
        ++*at;
    if (**at != '"')
        return false;
    *(*at)++ = '\0';
    return g_utf8_validate(*out, -1, NULL);
}

typedef struct {
    int64_t code;
    const char *message;
} Outcome;

/* The value of executeResult, in which executors before 2.3 tell the outcome. */
static bool take_old_form(char **at, Outcome *out) {
    *out = (Outcome){ .message = "" };
    if (!TAKE(at, "{"))
        return false;
    do {
        bool is_taken = TAKE(at, "\"code\":")
                            ? take_number(at, &out->code)
                            : TAKE(at, "\"msg\":") && take_message(at, &out->message);
        if (!is_taken)
            return false;
    } while (TAKE(at, ","));
    return TAKE(at, "}");
}

static bool take_member(char **at, int64_t *run_id, Outcome *outcome, Outcome *old_form) {
    int64_t ignored;
    if (TAKE(at, "\"logId\":"))
        return take_number(at, run_id);
    if (TAKE(at, "\"logDateTim\":") || TAKE(at, "\"logDateTime\":"))
        return take_number(at, &ignored);
    if (TAKE(at, "\"handleCode\":"))
        return take_number(at, &outcome->code);
    if (TAKE(at, "\"handleMsg\":"))
        return take_message(at, &outcome->message);
    return TAKE(at, "\"executeResult\":") && take_old_form(at, old_form);
}

static bool take_result(char **at, GArray *results) {
    XxlResult result = { 0 };
    Outcome outcome = { .message = "" }, old_form = outcome;
    if (!TAKE(at, "{"))
        return false;
    do {
        if (!take_member(at, &result.run_id, &outcome, &old_form))
            return false;
    } while (TAKE(at, ","));
    int64_t code = outcome.code ? outcome.code : old_form.code;
    if (!TAKE(at, "}") || result.run_id == 0 || code == 0 || code > INT32_MAX)
        return false;
    result.code = (int)code;
    result.message = *outcome.message ? outcome.message : old_form.message;
    g_array_append_val(results, result);
    return true;
}

static bool take_callback(char **at, GArray *results) {
    bool is_wrapped = TAKE(at, "{\"callbackList\":");
    if (!TAKE(at, "["))
        return false;
    do {
        if (!take_result(at, results))
            return false;
    } while (TAKE(at, ","));
    return TAKE(at, "]") && (!is_wrapped || TAKE(at, "}"));
}

bool xxl_scan_callback(const char *body, size_t size, XxlCallback *out) {
    if (size == 0 || size > SIZE_LIMIT)
        return false;
    g_autofree char *text = g_strndup(body, size);
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(XxlResult));
    char *at = text;
    if (!take_callback(&at, results) || at != text + size)
        return false;
    *out = (XxlCallback){ .text = g_steal_pointer(&text) };
    out->results = g_array_steal(results, &out->count);
    return true;
}
