#include "cli/files/sources.h"

#include "cli/common/print.h"
#include "cli/files/paths.h"
#include "model/file/job_file.h"
#include "model/text/text_file.h"
#include "model/text/yaml.h"

enum {
    ERRORS_SHOWN_MAX = 50
};

static void source_free(void *data) {
    Source *source = data;
    if (source->text)
        g_string_free(source->text, true);
    json_decref(source->file);
    g_free(source->path);
    g_free(source);
}

void sources_clear(Sources *sources) {
    g_clear_pointer(&sources->places, g_hash_table_unref);
    g_clear_pointer(&sources->all, g_ptr_array_unref);
}

void sources_report(Sources *sources, char *text) {
    if (++sources->errors <= ERRORS_SHOWN_MAX)
        print_error("%s", text);
    g_free(text);
}

static char *source_describe(const Source *source, const char *path, const char *cause) {
    if (!path)
        return g_strdup_printf("%s: %s", source->path, cause);
    int line = yaml_line_of(source->text->str, source->text->len, path);
    return g_strdup_printf("%s: line %d: %s: %s", source->path, MAX(line, 1), path, cause);
}

char *place_describe(const Place *place, const char *path, const char *cause) {
    g_autofree char *whole = g_strdup_printf("%s[%zu]%s%s", place->section, place->index,
                                             path && *path != '[' ? "." : "", path ? path : "");
    return source_describe(place->source, whole, cause);
}

/* Finding a line parses the file again, so that is done only for what is shown. */
void sources_report_at(Sources *sources, const Place *place, const char *path, const char *cause) {
    if (sources->errors < ERRORS_SHOWN_MAX)
        sources_report(sources, place_describe(place, path, cause));
    else
        sources->errors++;
}

static char *key_of(const char *section, const char *name) {
    return g_strconcat(g_str_equal(section, "workflows") ? "jobs" : section, " ", name, NULL);
}

const Place *sources_find(const Sources *sources, const char *section, const char *name) {
    g_autofree char *key = key_of(section, name);
    return g_hash_table_lookup(sources->places, key);
}

const Place *sources_find_named(const Sources *sources, const char *sentence) {
    g_auto(GStrv) words = g_strsplit_set(sentence, " ',:;", -1);
    const Place *place = NULL;
    for (char **word = words; *word && !place; word++)
        place = sources_find(sources, "jobs", *word);
    return place;
}

char *sources_describe(const Sources *sources, const char *path, const char *cause) {
    if (!path || !*path) {
        const Place *place = sources_find_named(sources, cause);
        return place ? place_describe(place, NULL, cause) : g_strdup(cause);
    }
    g_autofree char *section = g_strndup(path, strcspn(path, "["));
    const char *bracket = path + strlen(section);
    char *rest = NULL;
    size_t index = *bracket ? g_ascii_strtoull(bracket + 1, &rest, 10) : 0;
    for (guint i = 0; i < sources->all->len; i++) {
        const Source *source = sources->all->pdata[i];
        const json_t *list = json_object_get(source->file, section);
        if (list && !*bracket)
            return source_describe(source, path, cause);
        if (index < json_array_size(list)) {
            g_autofree char *own_path = g_strdup_printf("%s[%zu%s", section, index, rest);
            return source_describe(source, own_path, cause);
        }
        index -= json_array_size(list);
    }
    return g_strconcat(path, ": ", cause, NULL);
}

static void note_place(Sources *sources, const Place *place, const json_t *entry) {
    const char *app = string_at(entry, "app");
    g_autofree char *name = g_strconcat(app, *app ? "/" : "", string_at(entry, "name"), NULL);
    const Place *first = sources_find(sources, place->section, name);
    if (!first) {
        g_hash_table_insert(sources->places, key_of(place->section, name),
                            g_memdup2(place, sizeof *place));
        return;
    }
    g_autofree char *cause =
        g_strdup_printf("'%.200s' is defined twice: also in %s", name, first->source->path);
    sources_report_at(sources, place, "name", cause);
}

static void note_places(Sources *sources, const Source *source) {
    const char *section;
    json_t *list;
    json_object_foreach(source->file, section, list)
        for (size_t i = 0; i < json_array_size(list); i++)
            note_place(sources, &(Place){ source, section, i }, json_array_get(list, i));
}

/* An environment in which each variable that the file names has that value. */
static GStrv environment_for(const json_t *written, const char *value) {
    g_autofree char *text = json_dumps(written, JSON_ENCODE_ANY | JSON_COMPACT);
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    for (const char *name = text; (name = strstr(name, "${env."));) {
        name += strlen("${env.");
        g_autofree char *variable =
            g_strdup_printf("%.*s=%s", (int)strcspn(name, "}$"), name, value);
        g_strv_builder_add(variables, variable);
    }
    return g_strv_builder_end(variables);
}

static void warn_of_values(Sources *sources, const Source *source, const json_t *written) {
    g_auto(GStrv) doubts = job_file_doubts(written, source->text->str, source->text->len);
    for (char **doubt = doubts; *doubt; doubt += 2, sources->warnings++) {
        g_autofree char *line = source_describe(source, doubt[0], doubt[1]);
        print_error("warning: %s", line);
    }
}

static json_t *parse(Sources *sources, const Source *source, Pairs variables, const char *stand_in,
                     GError **error) {
    json_auto_t *written = yaml_read(source->text->str, source->text->len, error);
    if (!written)
        return NULL;
    g_auto(GStrv) environment = stand_in ? environment_for(written, stand_in) : g_get_environ();
    json_auto_t *file = job_file_expand(written, variables, environment, error);
    if (!file || !job_file_check(file, error))
        return NULL;
    warn_of_values(sources, source, written);
    return json_incref(file);
}

static Pairs variables_read(Cli *cli, GError **error) {
    json_auto_t *given = cli_flag_pairs(cli, "var", error);
    if (!given)
        return NULL;
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    const char *name;
    json_t *value;
    json_object_foreach(given, name, value)
        g_strv_builder_add_many(pairs, name, json_string_value(value), NULL);
    return g_strv_builder_end(pairs);
}

bool sources_read(Sources *sources, Cli *cli, const char *stand_in, GError **error) {
    sources->all = g_ptr_array_new_with_free_func(source_free);
    sources->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) variables = variables_read(cli, error);
    g_auto(GStrv) paths = variables ? job_file_paths(cli, error) : NULL;
    for (char **path = paths; path && *path; path++) {
        g_autoptr(GError) fault = NULL;
        Source *source = g_new0(Source, 1);
        g_ptr_array_add(sources->all, source);
        source->path = g_strdup(*path);
        source->text = text_file_read(*path, JOB_FILE_BYTES_MAX, &fault);
        source->file = source->text ? parse(sources, source, variables, stand_in, &fault) : NULL;
        if (source->file && json_object_size(source->file) == 0) {
            print_error("warning: %s is empty", source->path);
            sources->warnings++;
        }
        if (source->file)
            note_places(sources, source);
        else if (source->text)
            sources_report(sources, source_describe(source, error_path(fault), error_cause(fault)));
        else
            sources_report(sources, g_strdup(fault->message));
    }
    return paths != NULL;
}

json_t *sources_merge(const Sources *sources) {
    json_t *all = json_object();
    for (guint i = 0; i < sources->all->len; i++) {
        const char *key;
        json_t *value;
        json_object_foreach(((Source *)sources->all->pdata[i])->file, key, value) {
            json_t *old = json_object_get(all, key);
            if (json_is_array(old))
                json_array_extend(old, value);
            else if (json_is_array(value) || json_integer_value(value) > json_integer_value(old))
                json_object_set_new(all, key, json_copy(value));
        }
    }
    return all;
}
