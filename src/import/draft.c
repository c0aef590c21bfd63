#include "import/draft.h"

#include <string.h>

#include "model/app/channel.h"
#include "model/file/job_file.h"
#include "model/job/job.h"

enum {
    NAME_STEM_MAX = 48
};

Draft draft_new(GPtrArray *warnings) {
    return (Draft){ json_array(), json_array(), json_array(), json_object(), warnings };
}

void draft_clear(Draft *draft) {
    json_decref(draft->apps);
    json_decref(draft->jobs);
    json_decref(draft->users);
    json_decref(draft->channels);
}

void draft_warn(Draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A warning quotes the old scheduler's text, which must not steer the terminal. */
    for (char *at = warning; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    g_ptr_array_add(draft->warnings, warning);
}

void draft_set_text(json_t *object, const char *key, const char *text) {
    if (text && *text)
        json_object_set_new(object, key, json_string(text));
}

void draft_add_to_description(json_t *job, const char *line) {
    const char *before = json_string_value(json_object_get(job, "description"));
    json_object_set_new(job, "description",
                        before ? json_sprintf("%s\n%s", before, line) : json_string(line));
}

char *draft_name(const char *text, const char *fallback) {
    GString *name = g_string_new(NULL);
    char separator = '\0';
    for (; *text && name->len < NAME_STEM_MAX; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (!g_unichar_isalnum(character)) {
            separator = strchr("._", *text) ? *text : '-';
            continue;
        }
        if (separator && name->len > 0)
            g_string_append_c(name, separator);
        g_string_append_unichar(name, character);
        separator = '\0';
    }
    if (name->len == 0)
        g_string_assign(name, fallback);
    return g_string_free(name, false);
}

GStrv draft_split(const char *list) {
    g_auto(GStrv) items = g_strsplit_set(list, ",; \t\r\n", -1);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **item = items; *item; item++)
        if (**item)
            g_strv_builder_add(kept, *item);
    return g_strv_builder_end(kept);
}

json_t *draft_mail_channel(const char *address, GError **error) {
    /* The digest tells a.b@x from a-b@x, so that an address has one name in every import. */
    g_autofree char *stem = draft_name(address, "address");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, address, -1);
    json_auto_t *written =
        json_pack("{s:o, s:s, s:[s]}", "name", json_sprintf("mail-%s-%.6s", stem, digest), "type",
                  "email", "to", address);
    bool changed;
    g_autoptr(Channel) channel =
        channel_revise(NULL, written, &(ReviseContext){ .zone = zone_utc() }, &changed, error);
    return channel ? g_steal_pointer(&written) : NULL;
}

void draft_add_mail(Draft *draft, json_t *job, const char *addresses, const char *place) {
    g_auto(GStrv) list = draft_split(addresses);
    json_auto_t *names = json_array();
    for (char **address = list; *address; address++) {
        if (g_strv_contains((const char *const *)address + 1, *address))
            continue;
        json_t *channel = draft_mail_channel(*address, NULL);
        if (!channel) {
            draft_warn(draft, "%s: '%s' is not an e-mail address, and gets no alerts", place,
                       *address);
            continue;
        }
        json_array_append(names, json_object_get(channel, "name"));
        json_object_set_new(draft->channels, *address, channel);
    }
    if (json_array_size(names) == 0)
        return;
    json_object_set(job, "alert", names);
    json_object_set_new(job, "alert_on", json_pack("[sss]", "failed", "timed-out", "lost"));
}

void draft_hold(Draft *draft, json_t *job, const char *place, const char *cause) {
    draft_warn(draft, "%s is imported paused: %s", place, cause);
    g_autofree char *line = g_strconcat("Paused on import: ", cause, NULL);
    draft_add_to_description(job, line);
    json_object_set_new(job, "paused", json_true());
}

bool draft_add_job(Draft *draft, json_t *job, const char *place) {
    static const char *const essential[] = { "app",    "name",    "id",          "handler",
                                             "script", "command", "description", NULL };
    const ReviseContext context = { .now_ms = 1, .zone = zone_utc() };
    for (;;) {
        g_autoptr(GError) error = NULL;
        bool changed;
        g_autoptr(Job) revised = job_revise(NULL, job, &context, &changed, &error);
        if (revised) {
            json_array_append(draft->jobs, job);
            return true;
        }
        const char *path = error_path(error) ? error_path(error) : "";
        g_autofree char *field = g_strndup(path, strcspn(path, ".["));
        if (g_strv_contains(essential, field) || json_object_del(job, field) != 0) {
            draft_warn(draft, "%s is left out: %s", place, error->message);
            return false;
        }
        g_autofree char *cause = g_strdup_printf("%s (so it has no %s)", error->message, field);
        draft_hold(draft, job, place, cause);
    }
}

void draft_add_bare_app(Draft *draft, const char *name) {
    json_array_append_new(draft->apps, json_pack("{s:s}", "name", name));
    draft_warn(draft,
               "if the app '%s' exists, take `apps` out of the file, or applying it resets the "
               "app's settings. It also replaces that app's jobs of the same names, such as those "
               "of another import: check with `apply --dry-run`",
               name);
}

static void set_list(json_t *file, const char *key, json_t *list) {
    if (json_array_size(list) > 0)
        json_object_set(file, key, list);
}

json_t *draft_finish(const Draft *draft) {
    json_auto_t *channels = json_array();
    const char *address;
    json_t *channel;
    json_object_foreach(draft->channels, address, channel)
        json_array_append(channels, channel);
    json_auto_t *file = json_object();
    set_list(file, "apps", draft->apps);
    set_list(file, "channels", channels);
    set_list(file, "jobs", draft->jobs);
    set_list(file, "users", draft->users);
    return job_file_escape(file);
}
