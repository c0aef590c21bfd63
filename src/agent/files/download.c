#include "agent/files/download.h"

#include "agent/files/tree.h"
#include "net/client/client.h"
#include "sdk/executor.h"

enum {
    CONNECT_MS = 15 * 1000,
    SILENCE_MS = 60 * 1000,
    WHOLE_MS = 60 * 60 * 1000,
};

typedef struct {
    const Download *order;
    FILE *file;
    GChecksum *digest;
    int64_t size, heard_ms;
    bool is_answered;
    GError *error;
} Receipt;

static ssize_t receive(void *data, const char *bytes, size_t size) {
    Receipt *receipt = data;
    receipt->size += (int64_t)size;
    receipt->heard_ms = loop_monotonic_ms();
    g_checksum_update(receipt->digest, (const guchar *)bytes, (gssize)size);
    if (!receipt->error && receipt->size > receipt->order->size_limit) {
        g_autofree char *limit =
            g_format_size_full(receipt->order->size_limit, G_FORMAT_SIZE_IEC_UNITS);
        error_set(&receipt->error, BELFRY_ERROR_LIMIT, "it is larger than %s", limit);
    }
    if (!receipt->error && fwrite(bytes, 1, size, receipt->file) != size)
        fail_with_errno(&receipt->error, "cannot write to the agent's cache");
    return receipt->error ? 0 : (ssize_t)size;
}

static void on_reply(const HttpReply *reply, void *data) {
    Receipt *receipt = data;
    receipt->is_answered = true;
    if (receipt->error || reply->status / 100 == 2)
        return;
    if (reply->outcome == HTTP_ANSWERED)
        error_set(&receipt->error, BELFRY_ERROR_FAILED, "the server answers with status %d",
                  reply->status);
    else if (reply->denied)
        error_set(&receipt->error, BELFRY_ERROR_FORBIDDEN,
                  "its address is denied: see the agent's --allow-net and --deny-net");
    else
        error_set(&receipt->error, BELFRY_ERROR_FAILED, "the download failed: %s", reply->error);
}

static void transfer(const Fetcher *fetcher, Receipt *receipt, FILE *sink, BelfryRun *run) {
    const char *url = receipt->order->url;
    g_autoptr(Loop) loop = loop_new();
    g_autoptr(HttpClient) client =
        http_client_new(loop, &(HttpClientOptions){ .guard = fetcher->guard,
                                                    .ca_file = fetcher->ca_file,
                                                    .proxy_from_environment = !url_is_local(url) });
    http_client_send(client,
                     &(HttpRequest){ .url = url,
                                     .timeout_ms = WHOLE_MS,
                                     .connect_timeout_ms = CONNECT_MS,
                                     .follow_redirects = true,
                                     .sink = sink },
                     on_reply, receipt);
    while (!receipt->is_answered && !receipt->error && cache_may_go_on(run, &receipt->error)) {
        loop_turn(loop, CACHE_CANCEL_CHECK_MS);
        if (!receipt->error && loop_monotonic_ms() - receipt->heard_ms > SILENCE_MS)
            error_set(&receipt->error, BELFRY_ERROR_FAILED, "the server sent nothing for a minute");
    }
}

bool download(const Fetcher *fetcher, const Download *order, BelfryRun *run, GError **error) {
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    Receipt receipt = { order, fopen(order->path, "wxe"), digest, .heard_ms = loop_monotonic_ms() };
    if (!receipt.file)
        return fail_with_errno(error, "cannot write to the agent's cache");
    FILE *sink = fopencookie(&receipt, "w", (cookie_io_functions_t){ .write = receive });
    setvbuf(sink, NULL, _IONBF, 0);
    transfer(fetcher, &receipt, sink, run);
    fclose(sink);
    if (fclose(receipt.file) != 0 && !receipt.error)
        fail_with_errno(&receipt.error, "cannot write to the agent's cache");
    if (receipt.error) {
        g_propagate_error(error, receipt.error);
        return false;
    }
    const char *found = g_checksum_get_string(digest);
    return g_str_equal(found, order->sha256) ||
           error_set(error, BELFRY_ERROR_INVALID, "its SHA-256 is %s, and the job expects %s",
                     found, order->sha256);
}
