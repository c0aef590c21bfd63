#include "net/client/client.h"

char *http_reply_header(const HttpReply *reply, const char *name) {
    g_auto(GStrv) lines = g_strsplit(reply->headers, "\n", -1);
    size_t length = strlen(name);
    for (char **line = lines; *line; line++)
        if (g_ascii_strncasecmp(*line, name, length) == 0 && (*line)[length] == ':')
            return g_strstrip(g_strdup(*line + length + 1));
    return NULL;
}

char *http_reply_describe(const HttpReply *reply) {
    enum {
        EXCERPT_SIZE = 300
    };
    if (reply->outcome != HTTP_ANSWERED)
        return g_utf8_make_valid(reply->error, -1);
    g_autofree char *excerpt =
        g_utf8_make_valid(reply->body, (gssize)MIN(reply->body_size, EXCERPT_SIZE));
    for (char *byte = excerpt; *byte; byte++)
        if (g_ascii_iscntrl(*byte))
            *byte = ' ';
    g_strstrip(excerpt);
    return g_strdup_printf("HTTP %d%s%s", reply->status, *excerpt ? ": " : "", excerpt);
}
