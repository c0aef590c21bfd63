/* Reads a message straight into its structs. Building a document first costs several times what the
 * rest of a short run does. Only punctuation, keys, whole numbers and plain text are read here;
 * Jansson reads every other value, and the whole of any message that is given up on. */
#include "protocol/link_fields.h"

#include <string.h>

enum {
    MOST_DIGITS = 18, /* A longer number could overflow. */
};

typedef struct {
    const char *at, *end;
    json_t *values; /* Keeps the JSON values that the structs borrow. */
    char *texts; /* Where to copy the next plain text. A copy is shorter than its quoted source. */
    /* Offers of one job, or of one handler, repeat their task. */
    json_t *last_object;
    const char *last_text;
    size_t last_size;
} Scanner;

static inline void skip_space(Scanner *scanner) {
    for (; scanner->at < scanner->end; scanner->at++)
        if (*scanner->at != ' ' && *scanner->at != '\n' && *scanner->at != '\r' &&
            *scanner->at != '\t')
            break;
}

static inline bool take(Scanner *scanner, char mark) {
    skip_space(scanner);
    bool found = scanner->at < scanner->end && *scanner->at == mark;
    scanner->at += found;
    return found;
}

/* Takes a string of ASCII with no escape, and returns its first byte; else NULL. */
static const char *take_plain_text(Scanner *scanner, size_t *out_size) {
    skip_space(scanner);
    const char *start = scanner->at;
    if (start == scanner->end || *start++ != '"')
        return NULL;
    const char *end = start;
    while (end < scanner->end && *end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (end == scanner->end || *end != '"')
        return NULL;
    scanner->at = end + 1;
    *out_size = end - start;
    return start;
}

static json_t *keep(Scanner *scanner, json_t *value) {
    return json_array_append_new(scanner->values, value) == 0 ? value : NULL;
}

static json_t *take_value(Scanner *scanner) {
    skip_space(scanner);
    const char *text = scanner->at;
    size_t size = scanner->end - text;
    if (scanner->last_object && size >= scanner->last_size &&
        memcmp(text, scanner->last_text, scanner->last_size) == 0) {
        scanner->at += scanner->last_size;
        return scanner->last_object;
    }
    json_error_t place;
    json_t *value =
        keep(scanner, json_loadb(text, size, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &place));
    if (value)
        scanner->at += place.position;
    if (json_is_object(value)) {
        scanner->last_object = value;
        scanner->last_text = text;
        scanner->last_size = place.position;
    }
    return value;
}

/* A fraction or an exponent is left over, and then fails as punctuation. */
static bool scan_number(Scanner *scanner, const Field *field, void *base) {
    skip_space(scanner);
    const char *start = scanner->at, *at = start;
    const char *end = start + MIN(scanner->end - start, MOST_DIGITS);
    int64_t number = 0;
    while (at < end && *at >= '0' && *at <= '9')
        number = number * 10 + (*at++ - '0');
    scanner->at = at;
    AT(int64_t, base, field->offset) = number;
    return scanner->at > start && number <= field->limit &&
           (*start != '0' || scanner->at - start == 1);
}

static bool scan_value(Scanner *scanner, const Field *field, void *base) {
    json_t *value = take_value(scanner);
    return value && link_fields_decode_value(field, value, base, NULL);
}

static bool scan_text(Scanner *scanner, const Field *field, void *base) {
    size_t size;
    const char *text = take_plain_text(scanner, &size);
    if (!text)
        return scan_value(scanner, field, base);
    AT(const char *, base, field->offset) = memcpy(scanner->texts, text, size);
    scanner->texts[size] = '\0';
    scanner->texts += size + 1;
    return size <= (size_t)field->limit && (size > 0 || !field->required);
}

static bool scan_word(Scanner *scanner, const Field *field, void *base) {
    size_t size;
    const char *text = take_plain_text(scanner, &size);
    for (unsigned i = 0; text && field->words[i]; i++)
        if (strncmp(field->words[i], text, size) == 0 && !field->words[i][size]) {
            AT(unsigned, base, field->offset) = i;
            return true;
        }
    return false;
}

static bool scan(Scanner *scanner, const Field *field, void *base);

/* Takes the key of one of the fields from `first` on. */
static const Field *take_key(Scanner *scanner, const Field *first) {
    skip_space(scanner);
    const char *at = scanner->at;
    size_t left = scanner->end - at;
    for (const Field *field = first; field->key; field++) {
        size_t size = field->key_size;
        if (left >= size + 2 && at[size + 1] == '"' && at[0] == '"' &&
            memcmp(at + 1, field->key, size) == 0) {
            scanner->at += size + 2;
            return field;
        }
    }
    return NULL;
}

/* `seen` has a bit for each field. Keys mostly come in the table's order, so `next` is tried first.
 */
static bool scan_member(Scanner *scanner, const Field *record, void *base, const Field **next,
                        uint64_t *seen) {
    const Field *field = take_key(scanner, *next);
    if (!field)
        field = take_key(scanner, record->fields);
    size_t size;
    if (!field)
        return take_plain_text(scanner, &size) && take(scanner, ':') && take_value(scanner);
    *next = field + 1;
    uint64_t bit = UINT64_C(1) << (field - record->fields);
    bool repeated = *seen & bit;
    *seen |= bit;
    return !repeated && take(scanner, ':') && scan(scanner, field, base);
}

static bool scan_record(Scanner *scanner, const Field *record, void *base) {
    if (!take(scanner, '{'))
        return false;
    uint64_t seen = 0;
    const Field *next = record->fields;
    do {
        if (!scan_member(scanner, record, base, &next, &seen))
            return false;
    } while (take(scanner, ','));
    for (const Field *field = record->fields; field->key; field++, seen >>= 1) {
        if (!(seen & 1) && field->required)
            return false;
        if (!(seen & 1) && field->kind == KIND_TEXT)
            AT(const char *, base, field->offset) = "";
    }
    return take(scanner, '}');
}

static bool scan_list(Scanner *scanner, const Field *list, void *base) {
    if (!take(scanner, '['))
        return false;
    if (take(scanner, ']'))
        return true;
    GArray *items = g_array_new(false, true, list->size);
    bool scanned;
    do {
        g_array_set_size(items, items->len + 1);
        scanned = items->len <= list->limit &&
                  scan(scanner, list->fields, items->data + (items->len - 1) * list->size);
    } while (scanned && take(scanner, ','));
    AT(size_t, base, list->count_offset) = items->len;
    AT(char *, base, list->offset) = g_array_free(items, false);
    return scanned && take(scanner, ']');
}

static bool scan(Scanner *scanner, const Field *field, void *base) {
    switch (field->kind) {
    case KIND_NUMBER:
        return scan_number(scanner, field, base);
    case KIND_RECORD:
        return scan_record(scanner, field, base);
    case KIND_LIST:
        return scan_list(scanner, field, base);
    case KIND_TEXT:
        return scan_text(scanner, field, base);
    case KIND_WORD:
        return scan_word(scanner, field, base);
    default:
        return scan_value(scanner, field, base);
    }
}

bool link_scan(const Field *message, const char *body, size_t length, void *base,
               LinkBacking *backing) {
    if (length == 0)
        return false;
    *backing = (LinkBacking){ json_array(), g_malloc(length) };
    Scanner scanner = { body, body + length, .values = backing->json, .texts = backing->texts };
    bool scanned = scan(&scanner, message, base);
    skip_space(&scanner);
    return scanned && scanner.at == scanner.end;
}
