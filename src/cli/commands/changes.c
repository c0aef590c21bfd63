#include "cli/commands/changes.h"

#include "cli/common/print.h"

/* The lines between what the two texts have in common at their starts and ends. */
static void print_lines(const char *field, const char *before, const char *after) {
    g_auto(GStrv) old = g_strsplit(before, "\n", -1);
    g_auto(GStrv) new = g_strsplit(after, "\n", -1);
    unsigned start = 0, old_end = g_strv_length(old), new_end = g_strv_length(new);
    while (old[start] && new[start] && g_str_equal(old[start], new[start]))
        start++;
    while (old_end > start && new_end > start && g_str_equal(old[old_end - 1], new[new_end - 1])) {
        old_end--;
        new_end--;
    }
    print_line("    %s, from line %u:", field, start + 1);
    for (unsigned i = start; i < old_end; i++)
        print_line("      - %s", old[i]);
    for (unsigned i = start; i < new_end; i++)
        print_line("      + %s", new[i]);
}

static char *shown(const json_t *value) {
    if (!value || json_is_null(value))
        return g_strdup("(none)");
    return json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

static void print_field(const json_t *field, bool created) {
    const char *name = string_at(field, "field");
    if (strchr(string_at(field, "before"), '\n') || strchr(string_at(field, "after"), '\n')) {
        print_lines(name, string_at(field, "before"), string_at(field, "after"));
        return;
    }
    g_autofree char *before = shown(value_at(field, "before"));
    g_autofree char *after = shown(value_at(field, "after"));
    if (!created)
        print_line("    %s: %s -> %s%s", name, before, after,
                   value_at(field, "secret") && g_str_equal(before, after) ? " (another secret)"
                                                                           : "");
    else if (!g_strv_contains(NAMES("app", "name"), name))
        print_line("    %s: %s", name, after);
}

void fields_print(const json_t *fields, bool created) {
    for (size_t i = 0; i < json_array_size(fields); i++)
        print_field(json_array_get(fields, i), created);
}

void changes_print(const json_t *result, bool dry_run) {
    static const char *const actions[] = { "create", "update", "remove", NULL };
    size_t counts[3] = { 0 };
    size_t index;
    json_t *change;
    json_array_foreach(value_at(result, "changes"), index, change) {
        int action = 1;
        choice_parse(string_at(change, "action"), actions, &action, NULL);
        counts[action]++;
        print_line("%c %s %s", "+~-"[action], string_at(change, "kind"), string_at(change, "name"));
        if (action == 1 || (action == 0 && dry_run))
            fields_print(value_at(change, "fields"), action == 0);
    }
    print_line(dry_run ? "%zu to create, %zu to update, %zu to remove, %lld unchanged"
                       : "%zu created, %zu updated, %zu removed, %lld unchanged",
               counts[0], counts[1], counts[2], json_integer_value(value_at(result, "unchanged")));
}
