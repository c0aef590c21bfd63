#include "net/client/retry_after.h"

#include <curl/curl.h>

int64_t http_reply_retry_after_ms(const HttpReply *reply, int64_t now_ms) {
    g_autofree char *asked = http_reply_header(reply, "Retry-After");
    if (!asked)
        return 0;
    if (g_ascii_isdigit(*asked))
        return (int64_t)MIN(g_ascii_strtoull(asked, NULL, 10), INT32_MAX) * 1000;
    int64_t until = curl_getdate(asked, NULL); /* -1 if it is no date. */
    g_autofree char *date = http_reply_header(reply, "Date");
    int64_t from = date ? curl_getdate(date, NULL) : -1;
    return MAX(until * 1000 - (from < 0 ? now_ms : from * 1000), 0);
}
