#include "api/http/hook_senders.h"

#include <sodium.h>

#include "api/auth/secret.h"
#include "model/job/hook.h"
#include "json/json_text.h"

#define BEARER "Bearer "

enum {
    SIGNATURES_MAX = 8, /* That are tried: each costs a pass over the body. */
};

static const char *header(const Delivery *delivery, const char *name) {
    const char *value = delivery->header(delivery->request, name);
    return value && *value ? value : NULL;
}

static bool verify_github(const Delivery *delivery, const Hook *hook) {
    g_autofree char *digest = g_compute_hmac_for_data(
        G_CHECKSUM_SHA256, (const guchar *)hook->secret, strlen(hook->secret),
        (const guchar *)delivery->body, delivery->size);
    g_autofree char *expected = g_strconcat("sha256=", digest, NULL);
    return secret_equal(expected, header(delivery, "X-Hub-Signature-256"));
}

static bool verify_bearer(const Delivery *delivery, const Hook *hook) {
    const char *given = header(delivery, "Authorization");
    if (!given || g_ascii_strncasecmp(given, BEARER, strlen(BEARER)) != 0)
        return false;
    given += strlen(BEARER);
    return secret_equal(hook->secret, given + strspn(given, " "));
}

static bool is_signed_with_shared_key(const GString *content, GBytes *key, GBytes *signature) {
    size_t key_size = 0;
    const unsigned char *key_bytes = g_bytes_get_data(key, &key_size);
    unsigned char expected[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key_bytes, key_size);
    crypto_auth_hmacsha256_update(&state, (const unsigned char *)content->str, content->len);
    crypto_auth_hmacsha256_final(&state, expected);
    return g_bytes_get_size(signature) == sizeof expected &&
           sodium_memcmp(expected, g_bytes_get_data(signature, NULL), sizeof expected) == 0;
}

static bool is_signed_for_public_key(const GString *content, GBytes *key, GBytes *signature) {
    return g_bytes_get_size(key) == crypto_sign_PUBLICKEYBYTES &&
           g_bytes_get_size(signature) == crypto_sign_BYTES &&
           crypto_sign_verify_detached(g_bytes_get_data(signature, NULL),
                                       (const unsigned char *)content->str, content->len,
                                       g_bytes_get_data(key, NULL)) == 0;
}

/* The secret chooses the scheme, so that a public key can never serve as a shared one. */
static bool has_signature(const GString *content, const Hook *hook, const char *signatures) {
    bool is_public = g_str_has_prefix(hook->secret, HOOK_PUBLIC_PREFIX);
    const char *version = is_public ? "v1a," : "v1,";
    g_autoptr(GBytes) key = hook_standard_key(hook);
    g_auto(GStrv) listed = g_strsplit(signatures, " ", SIGNATURES_MAX + 1);
    for (int i = 0; key && i < SIGNATURES_MAX && listed[i]; i++) {
        g_autoptr(GBytes) signature = g_str_has_prefix(listed[i], version)
                                          ? hook_decode_base64(listed[i] + strlen(version))
                                          : NULL;
        if (signature && (is_public ? is_signed_for_public_key
                                    : is_signed_with_shared_key)(content, key, signature))
            return true;
    }
    return false;
}

static bool verify_standard(const Delivery *delivery, const Hook *hook) {
    const char *id = header(delivery, "webhook-id");
    const char *timestamp = header(delivery, "webhook-timestamp");
    const char *signatures = header(delivery, "webhook-signature");
    int64_t now_s = delivery->now_ms / 1000;
    if (!id || !timestamp || !signatures ||
        !g_ascii_string_to_signed(timestamp, 10, now_s - HOOK_TOLERANCE_S, now_s + HOOK_TOLERANCE_S,
                                  NULL, NULL))
        return false;
    g_autoptr(GString) content = g_string_new(NULL);
    g_string_printf(content, "%s.%s.", id, timestamp);
    g_string_append_len(content, delivery->body, (gssize)delivery->size);
    return has_signature(content, hook, signatures);
}

/* The secret is the hook's secret token or, since GitLab 19, its signing token. */
static bool verify_gitlab(const Delivery *delivery, const Hook *hook) {
    return secret_equal(hook->secret, header(delivery, "X-Gitlab-Token")) ||
           verify_standard(delivery, hook);
}

static const struct {
    bool (*verify)(const Delivery *delivery, const Hook *hook);
    const char *id_header;
    const char *event_header, *event_member; /* Either may name the event. */
} senders[] = {
    [HOOK_GITHUB] = { verify_github, "X-GitHub-Delivery", .event_header = "X-GitHub-Event" },
    [HOOK_GITLAB] = { verify_gitlab, "webhook-id", "X-Gitlab-Event", "object_kind" },
    [HOOK_STANDARD] = { verify_standard, "webhook-id", .event_member = "type" },
    [HOOK_BEARER] = { verify_bearer, "Idempotency-Key", .event_member = "type" },
};

bool delivery_is_genuine(const Delivery *delivery, const Hook *hook) {
    return *hook->secret && senders[hook->verify].verify(delivery, hook);
}

/* Before 17.4 there is only the id of an event, which the events that it causes share. */
static char *id_before_gitlab_19(const Delivery *delivery) {
    const char *id = header(delivery, "Idempotency-Key");
    const char *event = header(delivery, "X-Gitlab-Event-UUID");
    if (id || !event)
        return g_strdup(id);
    g_autofree char *digest = g_compute_checksum_for_data(
        G_CHECKSUM_SHA256, (const guchar *)delivery->body, delivery->size);
    return g_strdup_printf("%s-%.16s", event, digest);
}

char *delivery_id(const Delivery *delivery, const Hook *hook) {
    const char *id = header(delivery, senders[hook->verify].id_header);
    return !id && hook->verify == HOOK_GITLAB ? id_before_gitlab_19(delivery) : g_strdup(id);
}

static bool is_listed(const char *const *events, const char *event) {
    return event && g_strv_contains(events, event);
}

const char *delivery_why_ignored(const Delivery *delivery, const Hook *hook) {
    const char *name = senders[hook->verify].event_header;
    const char *member = senders[hook->verify].event_member;
    json_auto_t *body = member ? json_text_parse(delivery->body, delivery->size, NULL) : NULL;
    const char *in_header = name ? header(delivery, name) : NULL;
    const char *in_body = body ? json_string_value(json_object_get(body, member)) : NULL;
    if (g_strcmp0(in_header ? in_header : in_body, "ping") == 0)
        return "a ping starts nothing";
    const char *const *events = (const char *const *)hook->events;
    return !events || is_listed(events, in_header) || is_listed(events, in_body)
               ? NULL
               : "the event is not among the job's hook.events";
}
