#include "model/text/text_file.h"

#include <errno.h>
#include <stdio.h>

#include "model/text/size.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
enum {
    SECRET_BYTES_MAX = 4096
};

GString *text_file_read(const char *path, size_t max_bytes, GError **error) {
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "re");
    if (!file) {
        error_set(error, BELFRY_ERROR_NOT_FOUND, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    char block[BUFSIZ];
    for (size_t size; text->len <= max_bytes && (size = fread(block, 1, sizeof block, file));)
        g_string_append_len(text, block, (gssize)size);
    int fault = ferror(file) ? errno : 0;
    if (file != stdin)
        (void)fclose(file);
    if (fault) {
        error_set(error, BELFRY_ERROR_FAILED, "%s: %s", path, g_strerror(fault));
        return NULL;
    }
    if (text->len > max_bytes) {
        g_autofree char *limit = size_format((int64_t)max_bytes);
        error_set(error, BELFRY_ERROR_LIMIT, "%s: is larger than %s", path, limit);
        return NULL;
    }
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
    return g_steal_pointer(&text);
}

char *secret_file_read(const char *path, GError **error) {
    g_autoptr(GString) text = text_file_read(path, SECRET_BYTES_MAX, error);
    if (!text)
        return NULL;
    bool is_text = g_utf8_validate_len(text->str, text->len, NULL);
    const char *secret = g_strstrip(text->str);
    if (is_text && *secret && !strpbrk(secret, "\r\n"))
        return g_strdup(secret);
    error_set(error, BELFRY_ERROR_INVALID, "%s: must hold one line of UTF-8 text", path);
    return NULL;
}
