#include "model/text/image_name.h"

#include <string.h>

/* As in Docker, the first part is a registry only if it could not be a part of a path. */
#define NAME_PATTERN                                                                               \
    "^((?:(localhost(?::\\d+)?|[\\w-]+(?:\\.[\\w-]+)+(?::\\d+)?|[\\w-]+:\\d+)/)?"                  \
    "[a-z0-9][a-z0-9._/-]*)(?::(\\w[\\w.-]*))?(?:@sha256:([0-9a-f]{64}))?$"

static char *group_or(const GMatchInfo *match, int number, const char *fallback) {
    g_autofree char *text = g_match_info_fetch(match, number);
    return g_strdup(text && *text ? text : fallback);
}

bool image_name_parse(const char *text, ImageName *name, GError **error) {
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern,
                          g_regex_new(NAME_PATTERN, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (g_str_has_prefix(text, "docker://"))
        text += strlen("docker://");
    if (!g_regex_match(pattern, text, 0, &match))
        return error_set(
            error, BELFRY_ERROR_INVALID,
            "must be a name such as registry.example.com/team/app:1.2, with its path in "
            "lower case");
    *name = (ImageName){ .repository = group_or(match, 1, NULL),
                         .registry = group_or(match, 2, "docker.io"),
                         .tag = group_or(match, 3, "latest"),
                         .digest = group_or(match, 4, NULL) };
    return true;
}

void image_name_clear(ImageName *name) {
    g_free(name->registry);
    g_free(name->repository);
    g_free(name->tag);
    g_free(name->digest);
}

bool image_name_check(const char *text, GError **error) {
    g_auto(ImageName) name = { 0 };
    return image_name_parse(text, &name, error);
}
