#include "alert/services.h"

#include "alert/excerpt.h"
#include "schedule/duration.h"
#include "json/json_text.h"

#include <inttypes.h>

/* A zero-width space, which breaks markup and leaves the text looking the same. */
#define BREAK "\u200b"

enum {
    DIGEST_SIZE = 32,
};

/* What a writer works from. */
typedef struct {
    const Channel *channel;
    const json_t *message;
    const char *text; /* Made harmless for the service, and cut to its size. */
    int64_t now_ms;
} Draft;

/* What one of a service's codes means. */
typedef struct {
    int number;
    Verdict verdict;
    const char *words; /* Only in an answer that has these; may be NULL. */
} Code;

typedef struct {
    void (*write)(const Draft *draft, ServiceRequest *post); /* NULL for e-mail. */
    int64_t spacing_ms;
    size_t text_limit;          /* In bytes; 0 for none. */
    const char *const *escapes; /* From, to, from, to, ..., NULL. */
    /* Where a service that reports failure inside an HTTP 200 puts its code. The first found
     * counts. */
    const char *const *code_keys;
    const Code *codes; /* Ends in 0. The first that fits counts. */
} ChannelKind;

static char *sign_base64(const char *key, const char *text) {
    GHmac *hmac = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key));
    guint8 digest[DIGEST_SIZE];
    gsize size = sizeof digest;
    g_hmac_update(hmac, (const guchar *)text, -1);
    g_hmac_get_digest(hmac, digest, &size);
    g_hmac_unref(hmac);
    return g_base64_encode(digest, size);
}

static void set_body(ServiceRequest *post, json_t *body) {
    g_autofree char *text = json_dumps(body, JSON_COMPACT);
    g_string_assign(post->body, text);
    json_decref(body);
}

static void write_dingtalk(const Draft *draft, ServiceRequest *post) {
    set_body(post, json_pack("{ss s{ss} s{sb}}", "msgtype", "text", "text", "content", draft->text,
                             "at", "isAtAll", false));
    const char *secret = draft->channel->secret;
    if (!secret)
        return;
    g_autofree char *signed_text = g_strdup_printf("%" PRId64 "\n%s", draft->now_ms, secret);
    g_autofree char *signature = sign_base64(secret, signed_text);
    g_string_append_printf(post->url,
                           "%ctimestamp=%" PRId64 "&sign=", strchr(post->url->str, '?') ? '&' : '?',
                           draft->now_ms);
    g_string_append_uri_escaped(post->url, signature, NULL, false);
}

static void write_wecom(const Draft *draft, ServiceRequest *post) {
    set_body(post, json_pack("{ss s{ss}}", "msgtype", "text", "text", "content", draft->text));
}

static void write_feishu(const Draft *draft, ServiceRequest *post) {
    json_t *body = json_pack("{ss s{ss}}", "msg_type", "text", "content", "text", draft->text);
    if (draft->channel->secret) {
        g_autofree char *seconds = g_strdup_printf("%" PRId64, draft->now_ms / SECOND_MS);
        g_autofree char *key = g_strconcat(seconds, "\n", draft->channel->secret, NULL);
        g_autofree char *signature = sign_base64(key, "");
        json_object_set_new(body, "timestamp", json_string(seconds));
        json_object_set_new(body, "sign", json_string(signature));
    }
    set_body(post, body);
}

static void write_slack(const Draft *draft, ServiceRequest *post) {
    set_body(post,
             json_pack("{ss sb sb}", "text", draft->text, "mrkdwn", false, "unfurl_links", false));
}

static const char *own_content_type(const Channel *channel) {
    for (char **pair = channel->headers; pair && *pair; pair += 2)
        if (g_ascii_strcasecmp(pair[0], "Content-Type") == 0)
            return pair[1];
    return NULL;
}

static void append_value(GString *out, const json_t *value, const char *content_type) {
    g_autofree char *as_json = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    const char *text = json_is_string(value) ? json_string_value(value) : as_json;
    bool is_json = !content_type || strcasestr(content_type, "json");
    if (is_json && json_is_string(value)) { /* The template has the quotes. */
        g_string_append_len(out, as_json + 1, (gssize)strlen(as_json) - 2);
    } else if (!is_json && strcasestr(content_type, "x-www-form-urlencoded")) {
        g_string_append_uri_escaped(out, text, NULL, false);
    } else if (!is_json && (strcasestr(content_type, "xml") || strcasestr(content_type, "html"))) {
        g_autofree char *escaped = g_markup_escape_text(text, -1);
        g_string_append(out, escaped);
    } else {
        g_string_append(out, text);
    }
}

/* One pass, so that a name in a job's output is not filled in too. */
static void fill_template(const Draft *draft, GString *out) {
    for (const char *at = draft->channel->body; *at;) {
        const char *end = g_str_has_prefix(at, "{{") ? at + 2 + strcspn(at + 2, "{}") : NULL;
        g_autofree char *name =
            end && g_str_has_prefix(end, "}}") ? g_strndup(at + 2, (size_t)(end - at - 2)) : NULL;
        const json_t *value = name ? json_object_get(draft->message, g_strstrip(name)) : NULL;
        if (value)
            append_value(out, value, own_content_type(draft->channel));
        else
            g_string_append_c(out, *at);
        at = value ? end + 2 : at + 1;
    }
}

static void write_webhook(const Draft *draft, ServiceRequest *post) {
    const Channel *channel = draft->channel;
    if (channel->body)
        fill_template(draft, post->body);
    else
        set_body(post, json_deep_copy(draft->message));
    for (char **pair = channel->headers; pair && *pair; pair += 2)
        g_ptr_array_add(post->headers, g_strconcat(pair[0], ": ", pair[1], NULL));
    if (!channel->secret)
        return;
    int64_t seconds = draft->now_ms / SECOND_MS;
    g_autofree char *signed_text = g_strdup_printf("%" PRId64 ".%s", seconds, post->body->str);
    g_autofree char *signature =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)channel->secret,
                                  strlen(channel->secret), signed_text, -1);
    g_ptr_array_add(post->headers, g_strdup_printf("Belfry-Timestamp: %" PRId64, seconds));
    g_ptr_array_add(post->headers, g_strconcat("Belfry-Signature: sha256=", signature, NULL));
}

#define CODE(code, meaning)                                                                        \
    { .number = (code), .verdict = VERDICT_##meaning }

static const Code dingtalk_codes[] = {
    CODE(-1, RETRY),               /* Busy. */
    CODE(90030, RETRY),            /* The quota is used up. */
    CODE(130101, RETRY),           /* Too fast, */
    CODE(410100, RETRY),           /* as is this. */
    CODE(430101, CONTENT_REFUSED), /* An unsafe link. */
    CODE(430102, CONTENT_REFUSED), /* Unsuitable text, */
    CODE(430103, CONTENT_REFUSED), /* pictures */
    CODE(430104, CONTENT_REFUSED), /* or content. */
    CODE(460101, CONTENT_REFUSED), /* Too long. */
    CODE(40035, REFUSED),          /* No body. */
    CODE(43004, REFUSED),          /* The wrong Content-Type. */
    CODE(300001, REFUSED),         /* An unknown token, */
    CODE(300005, REFUSED),         /* as is this, */
    CODE(400101, REFUSED),         /* and this. */
    CODE(310000, REFUSED),         /* The keyword, signature or caller's address. */
    CODE(400013, REFUSED),         /* The group is gone. */
    CODE(400102, REFUSED),         /* The robot is disabled. */
    CODE(400105, REFUSED),         /* The type of message. */
    CODE(400106, REFUSED),         /* The robot is gone. */
    { 0 },
};

static const Code wecom_codes[] = {
    CODE(-1, RETRY),              /* Busy. */
    CODE(45009, RETRY),           /* Too fast. */
    CODE(45033, RETRY),           /* Too many at once. */
    CODE(40058, CONTENT_REFUSED), /* A bad parameter, such as text that is too long. */
    CODE(45002, CONTENT_REFUSED), /* Too long. */
    CODE(93000, REFUSED),         /* An unknown key, or the robot was removed. */
    CODE(93004, REFUSED),         /* The robot is disabled. */
    CODE(93008, REFUSED),         /* The robot is not in the group. */
    { 0 },
};

static const Code feishu_codes[] = {
    { 9499, VERDICT_RETRY, "too many" },
    CODE(9499, CONTENT_REFUSED), /* Malformed or too large. */
    CODE(11232, RETRY),          /* Throttled. */
    CODE(19001, REFUSED),        /* The robot is gone. */
    CODE(19007, REFUSED),        /* The robot is disabled. */
    CODE(19021, REFUSED),        /* The signature. */
    CODE(19022, REFUSED),        /* The caller's address. */
    CODE(19024, REFUSED),        /* The keyword. */
    { 0 },
};

static const ChannelKind kinds[] = {
    [CHANNEL_WEBHOOK] = { .write = write_webhook, .spacing_ms = 1000 },
    [CHANNEL_EMAIL] = { .spacing_ms = 5000 },
    [CHANNEL_DINGTALK] = {
        .write = write_dingtalk,
        .spacing_ms = 3500, /* Past 20 a minute it blocks the robot for ten. */
        .text_limit = 9000, /* Escaped, it must fit 20,000. */
        .code_keys = (const char *const[]){ "errcode", NULL },
        .codes = dingtalk_codes,
    },
    [CHANNEL_WECOM] = {
        .write = write_wecom,
        .spacing_ms = 3500,
        .text_limit = 2048,
        .escapes = (const char *const[]){ "@all", "@" BREAK "all", "<", "<" BREAK, NULL },
        .code_keys = (const char *const[]){ "errcode", NULL },
        .codes = wecom_codes,
    },
    [CHANNEL_FEISHU] = {
        .write = write_feishu,
        .spacing_ms = 1000,
        .text_limit = 9000,
        .escapes = (const char *const[]){ "<", "<" BREAK, "](", "]" BREAK "(", NULL },
        .code_keys = (const char *const[]){ "code", "StatusCode", NULL },
        .codes = feishu_codes,
    },
    [CHANNEL_SLACK] = {
        .write = write_slack,
        .spacing_ms = 1100,
        .text_limit = 3900,
        .escapes = (const char *const[]){ "&", "&amp;", "<", "&lt;", ">", "&gt;", NULL },
    },
};

int64_t channel_spacing_ms(const Channel *channel) {
    return kinds[channel->type].spacing_ms;
}

static GString *fit_text(const Channel *channel, const json_t *message) {
    const ChannelKind *kind = &kinds[channel->type];
    GString *text = g_string_new(json_string_value(json_object_get(message, "text")));
    for (const char *const *pair = kind->escapes; pair && *pair; pair += 2)
        g_string_replace(text, pair[0], pair[1], 0);
    if (channel->keyword)
        g_string_prepend(g_string_prepend_c(text, ' '), channel->keyword);
    if (kind->text_limit)
        message_cut(text, kind->text_limit);
    return text;
}

ServiceRequest channel_request(const Channel *channel, const json_t *message, int64_t now_ms) {
    ServiceRequest post = {
        .url = g_string_new(channel->url),
        .body = g_string_new(NULL),
        .headers = g_ptr_array_new_with_free_func(g_free),
    };
    g_autoptr(GString) text = fit_text(channel, message);
    kinds[channel->type].write(&(Draft){ channel, message, text->str, now_ms }, &post);
    if (!own_content_type(channel))
        g_ptr_array_add(post.headers, g_strdup("Content-Type: application/json"));
    g_ptr_array_add(post.headers, NULL);
    return post;
}

void service_request_clear(ServiceRequest *post) {
    g_string_free(post->url, true);
    g_string_free(post->body, true);
    g_ptr_array_unref(post->headers);
}

/* DingTalk's manual shows the code as a string. */
static bool read_code(const json_t *code, gint64 *out) {
    if (json_is_string(code))
        return g_ascii_string_to_signed(json_string_value(code), 10, INT64_MIN, INT64_MAX, out,
                                        NULL);
    *out = json_integer_value(code);
    return json_is_integer(code);
}

static Verdict judge_code(const ChannelKind *kind, gint64 code, const char *body) {
    for (const Code *known = kind->codes; known->number; known++)
        if (known->number == code && (!known->words || strcasestr(body, known->words)))
            return known->verdict;
    return VERDICT_UNCLEAR;
}

static Verdict judge_status(int status) {
    if (status >= 500 || status == 408 || status == 425 || status == 429)
        return VERDICT_RETRY;
    if (status == 413)
        return VERDICT_CONTENT_REFUSED;
    return status / 100 == 2 ? VERDICT_DELIVERED : VERDICT_REFUSED;
}

/* As DingTalk, WeCom and Feishu refuse, which a channel of the wrong type meets. */
static bool has_failure_code(const json_t *answer) {
    gint64 code = 0;
    return (read_code(json_object_get(answer, "errcode"), &code) && code != 0) ||
           (read_code(json_object_get(answer, "code"), &code) && code != 0 && code != 200);
}

/* Many services take Slack's format, and each has a word of its own for success. */
static Verdict judge_slack_style(const HttpReply *reply, const json_t *answer) {
    const json_t *ok = json_object_get(answer, "ok");
    const json_t *success = json_object_get(answer, "success");
    if (json_is_false(ok) || json_is_false(success) ||
        (!json_is_true(ok) && !json_is_true(success) && has_failure_code(answer)))
        return strcasestr(reply->body, "limit") ? VERDICT_RETRY : VERDICT_UNCLEAR;
    /* A web page came from something in between, such as a proxy's sign-in. */
    return reply->body[strspn(reply->body, " \t\r\n")] == '<' ? VERDICT_RETRY : VERDICT_DELIVERED;
}

Verdict channel_judge(const Channel *channel, const HttpReply *reply) {
    const ChannelKind *kind = &kinds[channel->type];
    if (reply->outcome != HTTP_ANSWERED)
        return reply->denied ? VERDICT_REFUSED : VERDICT_RETRY;
    Verdict by_status = judge_status(reply->status);
    if (by_status == VERDICT_RETRY || channel->type == CHANNEL_WEBHOOK)
        return by_status;
    json_auto_t *answer = json_text_parse(reply->body, reply->body_size, NULL);
    for (const char *const *key = kind->code_keys; key && *key; key++) {
        gint64 code = 0;
        if (read_code(json_object_get(answer, *key), &code))
            return code ? judge_code(kind, code, reply->body) : by_status;
    }
    if (by_status != VERDICT_DELIVERED)
        return by_status;
    if (!kind->code_keys)
        return judge_slack_style(reply, answer);
    /* A success in other words than the service's came from something in between. */
    return json_is_true(json_object_get(answer, "ok")) ? VERDICT_DELIVERED : VERDICT_RETRY;
}
