#include "net/client/transfer.h"

enum {
    DEFAULT_TIMEOUT_MS = 10000,
    DEFAULT_CONNECT_TIMEOUT_MS = 3000,
    DEFAULT_REPLY_LIMIT = 1 << 20,
    REDIRECT_LIMIT = 5,
};

/* Without this header libcurl would hold a large body back for a second, waiting to be asked for
 * it. */
#define NO_EXPECT "Expect:"

static bool is_method(const char *text) {
    return *text && text[strspn(text, G_CSET_A_2_Z "-_")] == '\0';
}

static void add_header(Message *message, const char *line) {
    const char *colon = strchr(line, ':');
    if (!colon || strpbrk(line, "\r\n")) {
        message->fault = "a header is not one line of the form 'Name: value'";
        return;
    }
    /* To libcurl "Name:" removes a header, and "Name;" is an empty one. */
    bool is_empty = colon[1 + strspn(colon + 1, " ")] == '\0';
    g_autofree char *empty = is_empty ? g_strdup_printf("%.*s;", (int)(colon - line), line) : NULL;
    message->headers = curl_slist_append(message->headers, empty ? empty : line);
}

static void set_body(Message *message, const char *body, size_t size) {
    g_free(message->body);
    message->body_size = size;
    message->body = body && size == 0 ? g_strdup("") : g_memdup2(body, size);
}

void message_init(Message *message, const HttpRequest *request) {
    const char *usual_method = request->body ? "POST" : "GET";
    *message = (Message){
        .method = g_strdup(request->method ? request->method : usual_method),
        .url = g_strdup(request->url),
        .headers = curl_slist_append(NULL, NO_EXPECT),
        .timeout_ms = request->timeout_ms > 0 ? request->timeout_ms : DEFAULT_TIMEOUT_MS,
        .connect_timeout_ms = request->connect_timeout_ms > 0 ? request->connect_timeout_ms
                                                              : DEFAULT_CONNECT_TIMEOUT_MS,
        .reply_limit = request->reply_limit ? request->reply_limit : DEFAULT_REPLY_LIMIT,
        .sink = request->sink,
        .follow_redirects = request->follow_redirects,
        .redirects_left = REDIRECT_LIMIT,
    };
    static const char *const methods_with_body[] = { "POST", "PUT", "PATCH", NULL };
    if (request->body)
        set_body(message, request->body,
                 request->body_size ? request->body_size : strlen(request->body));
    else if (g_strv_contains(methods_with_body, message->method))
        set_body(message, "", 0); /* Many servers demand a Content-Length. */
    for (const char *const *line = request->headers; line && *line; line++)
        add_header(message, *line);
    if (!is_method(message->method))
        message->fault = "the method is not a word in capital letters";
    if (g_ascii_strncasecmp(message->url, "http://", strlen("http://")) != 0 &&
        g_ascii_strncasecmp(message->url, "https://", strlen("https://")) != 0)
        message->fault = "the URL does not start with http:// or https://";
}

void message_clear(Message *message) {
    g_free(message->method);
    g_free(message->url);
    g_free(message->body);
    curl_slist_free_all(message->headers);
}

char *message_origin(const char *url) {
    const char *separator = strstr(url, "://");
    const char *host = separator ? separator + strlen("://") : url;
    return g_strndup(url, (size_t)(host - url) + strcspn(host, "/?#"));
}

/* For a redirect to another host: any other header may be a credential. */
static void keep_only_content_type(Message *message) {
    struct curl_slist *kept = curl_slist_append(NULL, NO_EXPECT);
    for (struct curl_slist *line = message->headers; line; line = line->next)
        if (g_ascii_strncasecmp(line->data, "Content-Type:", strlen("Content-Type:")) == 0)
            kept = curl_slist_append(kept, line->data);
    curl_slist_free_all(message->headers);
    message->headers = kept;
}

void message_redirect(Message *message, int status, const char *location) {
    g_autofree char *from = message_origin(message->url);
    g_autofree char *to = message_origin(location);
    if (g_ascii_strcasecmp(from, to) != 0)
        keep_only_content_type(message);
    bool becomes_get = status == 303 ? !g_str_equal(message->method, "HEAD")
                                     : status < 303 && g_str_equal(message->method, "POST");
    if (becomes_get) {
        g_free(message->method);
        message->method = g_strdup("GET");
        set_body(message, NULL, 0);
    }
    g_free(message->url);
    message->url = g_strdup(location);
    message->redirects_left--;
    message->redirected = true;
}
