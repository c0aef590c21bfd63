#include <stdint.h>
#include <yaml.h>

#include "model/text/yaml.h"

enum {
    DEPTH_MAX = 32,
    /* What aliases may add to a document, in bytes of text, with each value counted as
     * VALUE_WEIGHT. */
    ALIAS_WEIGHT_MAX = 64 << 20,
    VALUE_WEIGHT = 32,
};

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

typedef struct {
    json_t *value;
    size_t weight;
} Anchor;

typedef struct {
    yaml_parser_t parser;
    const char *text;
    size_t size;
    GHashTable *anchors;
    size_t weight, alias_weight;
    GString *path;      /* Of the value that is being read. */
    const char *wanted; /* For yaml_line_of. */
    int wanted_line;
    bool blank_is_text; /* For yaml_read_as_typed. */
} Reader;

static void anchor_free(void *anchor) {
    json_decref(((Anchor *)anchor)->value);
    g_free(anchor);
}

static int line_of(const yaml_event_t *event) {
    return (int)event->start_mark.line + 1;
}

static json_t *refuse(GError **error, const yaml_event_t *event, const char *cause,
                      const char *word) {
    error_set(error, BELFRY_ERROR_INVALID, "line %d: %s%.64s", line_of(event), cause, word);
    return NULL;
}

/* What comes with text that was pasted or typed in another script, and is hard to see. */
static const struct {
    const char *start; /* A pattern for a line's start, in bytes. */
    const char *cause;
} slips[] = {
    { "[ -]*(\\w+:)?(\xC2\xA0|\xE3\x80\x80)",
      "has a no-break or full-width space; type a plain one" },
    { "[ -]*\\w+\xEF\xBC\x9A", "has a full-width colon; type ':' and a space" },
    { " *\xE2\x80[\x90-\x94\xA2] ", "starts with a long dash or a bullet; type '- '" },
    { ".*[]}\"]\xEF\xBC\x8C", "has a full-width comma; type a plain one" },
    { "> +[\\w#{-]", "starts with >, as a quotation in a chat or a mail does; remove that" },
    { "(?i)(yaml|json|copy|copy code|\xE5\xA4\x8D\xE5\x88\xB6\\S*)\\r?$",
      "is the label of a web page's code block; remove it" },
    { "```", "is Markdown's fence; remove it" },
    { "\\s*//", "starts with //, but a comment starts with #" },
};

/* libyaml often fails only on the line after the slip, so that is looked at too. */
static bool found_slip(const Reader *reader, size_t failed_line, GError **error) {
    const char *start = reader->text;
    const char *end = start + reader->size;
    for (size_t line = 1; line <= failed_line && start < end; line++) {
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        const char *next = newline ? newline + 1 : end;
        for (size_t i = 0; line + 1 >= failed_line && i < G_N_ELEMENTS(slips); i++) {
            g_autoptr(GRegex) slip =
                g_regex_new(slips[i].start, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
            if (g_regex_match_full(slip, start, next - start, 0, 0, NULL, NULL)) {
                error_set(error, BELFRY_ERROR_INVALID, "line %zu: %s", line, slips[i].cause);
                return true;
            }
        }
        start = next;
    }
    return false;
}

static bool next_event(Reader *reader, yaml_event_t *event, GError **error) {
    yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(event);
    if (yaml_parser_parse(parser, event))
        return true;
    size_t line = parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++)
            line += reader->text[i] == '\n';
        return error_set(error, BELFRY_ERROR_INVALID, "line %zu: %s; the file must be UTF-8 text",
                         line, parser->problem);
    }
    if (found_slip(reader, line, error))
        return false;
    if (!parser->context)
        return error_set(error, BELFRY_ERROR_INVALID, "line %zu: %s%s", line, parser->problem,
                         strstr(parser->problem, "mapping values")
                             ? "; check the indentation, and quote text that holds ': '"
                             : "");
    const char *hint = "";
    if (strstr(parser->context, "alias") || strstr(parser->context, "flow"))
        hint = "; text that starts with * or holds { } [ ] or a comma needs quotes";
    if (strstr(parser->context, "next token"))
        hint = "; indent with spaces, not tabs, and quote text that starts with @ or %";
    return error_set(error, BELFRY_ERROR_INVALID, "line %zu: %s, %s from line %zu%s", line,
                     parser->problem, parser->context, parser->context_mark.line + 1, hint);
}

static void note_line(Reader *reader, const yaml_event_t *event) {
    const char *wanted = reader->wanted;
    size_t length = reader->path->len;
    if (wanted && strncmp(wanted, reader->path->str, length) == 0 && strchr(".[", wanted[length]))
        reader->wanted_line = line_of(event);
}

static json_t *scalar_read(Reader *reader, const yaml_event_t *event, GError **error) {
    static const char *const nulls[] = { "", "~", "null", "Null", "NULL", NULL };
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    reader->weight += event->data.scalar.length;
    if (strlen(text) != event->data.scalar.length)
        return refuse(error, event, "text cannot hold a NUL character", "");
    if (tag && !g_str_has_prefix(tag, "tag:yaml.org,2002:"))
        return refuse(error, event, "text that starts with ! needs quotes", "");
    if (tag || event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return json_string(text);
    if (g_strv_contains(nulls, text))
        return json_null();
    if (g_str_equal(text, "true") || g_str_equal(text, "false"))
        return json_boolean(*text == 't');
    int64_t number = 0;
    bool plain_digits = g_str_equal(text, "0") || (*text >= '1' && *text <= '9');
    if (plain_digits && g_ascii_string_to_signed(text, 10, 0, INT64_MAX, &number, NULL))
        return json_integer(number);
    return json_string(text);
}

static json_t *value_read(Reader *reader, const yaml_event_t *event, int depth, GError **error);

static json_t *list_read(Reader *reader, int depth, GError **error) {
    json_auto_t *list = json_array();
    g_auto(yaml_event_t) event = { 0 };
    size_t path_length = reader->path->len;
    while (next_event(reader, &event, error)) {
        if (event.type == YAML_SEQUENCE_END_EVENT)
            return json_incref(list);
        g_string_append_printf(reader->path, "[%zu]", json_array_size(list));
        note_line(reader, &event);
        json_t *item = value_read(reader, &event, depth, error);
        if (!item)
            return NULL;
        json_array_append_new(list, item);
        g_string_truncate(reader->path, path_length);
    }
    return NULL;
}

/* `<<: *defaults`, or a list of those. The map's own keys win, and then the earlier. */
static bool merge(json_t *map, json_t *defaults) {
    if (!json_is_array(defaults))
        return json_object_update_missing(map, defaults) == 0;
    for (size_t i = 0; i < json_array_size(defaults); i++)
        if (json_object_update_missing(map, json_array_get(defaults, i)) != 0)
            return false;
    return true;
}

static json_t *map_read(Reader *reader, int depth, GError **error) {
    json_auto_t *map = json_object();
    g_auto(yaml_event_t) key = { 0 };
    g_auto(yaml_event_t) event = { 0 };
    size_t path_length = reader->path->len;
    while (next_event(reader, &key, error)) {
        if (key.type == YAML_MAPPING_END_EVENT) {
            if (json_object_get(map, "<<") && !merge(map, json_object_get(map, "<<")))
                return refuse(error, &key, "<< takes a map or a list of maps", "");
            json_object_del(map, "<<");
            return json_incref(map);
        }
        if (key.type != YAML_SCALAR_EVENT)
            return refuse(error, &key, "a key must be text; text that starts with { needs quotes",
                          "");
        const char *name = (const char *)key.data.scalar.value;
        if (json_object_get(map, name))
            return refuse(error, &key, "this key is given twice: ", name);
        reader->weight += key.data.scalar.length;
        g_string_append_printf(reader->path, "%s%s", path_length ? "." : "", name);
        note_line(reader, &key);
        bool has_colon = reader->parser.state != YAML_PARSE_FLOW_MAPPING_EMPTY_VALUE_STATE;
        json_t *value =
            next_event(reader, &event, error) ? value_read(reader, &event, depth, error) : NULL;
        if (!value)
            return NULL;
        if (reader->blank_is_text && has_colon && json_is_null(value) &&
            event.type == YAML_SCALAR_EVENT && event.data.scalar.length == 0)
            value = json_string("");
        json_object_set_new(map, name, value);
        g_string_truncate(reader->path, path_length);
    }
    return NULL;
}

static int depth_of(json_t *value) {
    int depth = 0;
    const char *key;
    json_t *item;
    json_object_foreach(value, key, item) {
        int inner = depth_of(item) + 1;
        depth = MAX(depth, inner);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        int inner = depth_of(json_array_get(value, i)) + 1;
        depth = MAX(depth, inner);
    }
    return depth;
}

static json_t *alias_read(Reader *reader, const yaml_event_t *event, int depth, GError **error) {
    const char *name = (const char *)event->data.alias.anchor;
    const Anchor *anchor = g_hash_table_lookup(reader->anchors, name);
    if (!anchor)
        return refuse(error, event, "no anchor before this line is named ", name);
    reader->weight += anchor->weight;
    reader->alias_weight += anchor->weight;
    if (reader->alias_weight > ALIAS_WEIGHT_MAX)
        return refuse(error, event, "aliases add more than 64MB to the document", "");
    if (depth + depth_of(anchor->value) > DEPTH_MAX)
        return refuse(error, event, "values are nested too deeply", "");
    return json_incref(anchor->value);
}

static json_t *value_read(Reader *reader, const yaml_event_t *event, int depth, GError **error) {
    if (depth > DEPTH_MAX)
        return refuse(error, event, "values are nested too deeply", "");
    if (event->type == YAML_ALIAS_EVENT)
        return alias_read(reader, event, depth, error);
    size_t weight_before = reader->weight;
    reader->weight += VALUE_WEIGHT;
    json_t *value;
    const yaml_char_t *name;
    if (event->type == YAML_SCALAR_EVENT) {
        value = scalar_read(reader, event, error);
        name = event->data.scalar.anchor;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        value = list_read(reader, depth + 1, error);
        name = event->data.sequence_start.anchor;
    } else {
        value = map_read(reader, depth + 1, error);
        name = event->data.mapping_start.anchor;
    }
    if (value && name) {
        Anchor anchor = { json_incref(value), reader->weight - weight_before };
        g_hash_table_insert(reader->anchors, g_strdup((const char *)name),
                            g_memdup2(&anchor, sizeof anchor));
    }
    return value;
}

/* Empty documents, as a closing `---` makes, do not count. */
static json_t *stream_read(Reader *reader, GError **error) {
    json_auto_t *document = NULL;
    g_auto(yaml_event_t) event = { 0 };
    while (next_event(reader, &event, error)) {
        if (event.type == YAML_STREAM_END_EVENT)
            return document ? json_incref(document) : json_object();
        if (event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        json_auto_t *value =
            next_event(reader, &event, error) ? value_read(reader, &event, 0, error) : NULL;
        if (!value)
            return NULL;
        if (json_is_null(value))
            continue;
        if (json_is_string(value) && found_slip(reader, (size_t)line_of(&event), error))
            return NULL;
        if (document)
            return refuse(error, &event, "a second document starts; give each its own file", "");
        document = json_incref(value);
    }
    return NULL;
}

static json_t *parse(Reader *reader, GError **error) {
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, anchor_free);
    g_autoptr(GString) path = g_string_new(NULL);
    reader->anchors = anchors;
    reader->path = path;
    yaml_parser_initialize(&reader->parser);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)reader->text,
                                 reader->size);
    json_t *document = stream_read(reader, error);
    yaml_parser_delete(&reader->parser);
    return document;
}

/* Whether the text is JSON up to a comment, at which Jansson stopped. */
static bool is_json_comment(const char *text, size_t size, const json_error_t *fault) {
    size_t at = (size_t)fault->position;
    if (at == 0 || at >= size || text[at - 1] != '/' || (text[at] != '/' && text[at] != '*'))
        return false;
    g_autoptr(GRegex) json_start = g_regex_new("(?:\\s|//.*+|/\\*(?s:.*?)\\*/)*+[{[]",
                                               G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    return g_regex_match_full(json_start, text, (gssize)size, 0, 0, NULL, NULL);
}

json_t *yaml_read(const char *text, size_t size, GError **error) {
    /* libyaml refuses some JSON, such as the escapes of a surrogate pair. */
    json_error_t fault;
    json_t *json = json_loadb(text, size, JSON_REJECT_DUPLICATES, &fault);
    if (json || !is_json_comment(text, size, &fault))
        return json ? json : parse(&(Reader){ .text = text, .size = size }, error);
    error_set(error, BELFRY_ERROR_INVALID,
              "line %d: JSON has no comments; remove it, or write the file as YAML", fault.line);
    return NULL;
}

json_t *yaml_read_as_typed(const char *text, size_t size) {
    return parse(&(Reader){ .text = text, .size = size, .blank_is_text = true }, NULL);
}

int yaml_line_of(const char *text, size_t size, const char *path) {
    Reader reader = { .text = text, .size = size, .wanted = path };
    json_decref(parse(&reader, NULL));
    return reader.wanted_line;
}
