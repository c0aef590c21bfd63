#include "model/app/channel.h"

#include "model/fields/field.h"

#define AT(key, kind, member) FIELD_OF(Channel, key, kind, member)
#define LINE(key, member) AT(key, FIELD_TEXT, member), .max = LINE_BYTES_MAX

enum {
    EMAIL = VARIANT(CHANNEL_EMAIL),
    WEBHOOK = VARIANT(CHANNEL_WEBHOOK),
    SIGNED_CHAT = VARIANT(CHANNEL_DINGTALK) | VARIANT(CHANNEL_FEISHU),
    POSTED = WEBHOOK | SIGNED_CHAT | VARIANT(CHANNEL_WECOM) | VARIANT(CHANNEL_SLACK),
};

static const char *const types[] = { "webhook", "email", "dingtalk", "wecom",
                                     "feishu",  "slack", NULL };
static const char *const tls_modes[] = { "starttls", "implicit", "none", NULL };
static const int32_t usual_ports[] = { 587, 465, 25 };

static bool address_check(const char *address, GError **error) {
    const char *at = strchr(address, '@');
    return (at && at != address && at[1] && !strpbrk(at + 1, "@") &&
            !strpbrk(address, " \t<>,;\"")) ||
           error_set(error, BELFRY_ERROR_INVALID, "'%s' is not an address such as ops@example.com",
                     address);
}

static bool host_check(const char *host, GError **error) {
    return g_hostname_is_ip_address(host) ||
           !host[strspn(host, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-")] ||
           error_set(error, BELFRY_ERROR_INVALID, "must be a host's name or address, with no port");
}

static bool template_check(const char *body, GError **error) {
    static const char *const names[] = { "title",    "text",    "status", "job",
                                         "app",      "event",   "reason", "due",
                                         "executor", "run_id",  "output", "link",
                                         "count",    "message", "jobs",   NULL };
    for (const char *open = body; (open = strstr(open, "{{")); open++) {
        size_t length = strspn(open + 2, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_. ");
        if (!g_str_has_prefix(open + 2 + length, "}}"))
            continue;
        g_autofree char *name = g_strndup(open + 2, length);
        int index;
        if (!choice_parse(name, names, &index, error))
            return false;
        if (!g_str_equal(name, names[index]))
            return error_set(error, BELFRY_ERROR_INVALID, "write {{%s}} in lower case", name);
    }
    return true;
}

static const Field fields[] = {
    { AT("name", FIELD_TEXT, name), .flags = FIELD_REQUIRED, .max = NAME_BYTES_MAX,
      .check = name_check, .help = "What apps and jobs call it" },
    { AT("type", FIELD_CHOICE, type), .flags = FIELD_REQUIRED, .choices = types,
      .help = "The kind of service" },
    { LINE("description", description), .help = "Whom it reaches" },
    { AT("url", FIELD_TEXT, url), .variants = POSTED, .flags = FIELD_SECRET, .max = URL_BYTES_MAX,
      .check = url_check, .help = "Where to post" },
    { LINE("secret", secret), .variants = WEBHOOK | SIGNED_CHAT, .flags = FIELD_SECRET,
      .help = "Signs each message (webhook, dingtalk, feishu)" },
    { LINE("keyword", keyword), .variants = SIGNED_CHAT,
      .help = "Put before the text, for a robot that demands it (dingtalk, feishu)" },
    { AT("body", FIELD_TEXT, body), .variants = WEBHOOK, .flags = FIELD_LINES | FIELD_SECRET,
      .max = TEXT_BYTES_MAX, .check = template_check, .help = "A template for the body (webhook)" },
    { AT("headers", FIELD_PAIRS, headers), .variants = WEBHOOK, .flags = FIELD_SECRET,
      .max = URL_BYTES_MAX, .max_items = 64, .check = header_name_check,
      .help = "The request's headers (webhook)" },
    { AT("secret_keys", FIELD_LIST, secret_keys), .variants = WEBHOOK, .since = 2,
      .max = 2 * NAME_BYTES_MAX, .max_items = 64,
      .help = "Further values that are secret, such as headers.X-Tenant (webhook)" },
    { AT("to", FIELD_LIST, to), .variants = EMAIL, .max = 254, .max_items = 100,
      .check = address_check, .help = "Recipients (email)" },
    { LINE("from", from), .variants = EMAIL, .fallback_text = "belfry@localhost",
      .check = address_check, .help = "The sender (email)" },
    { LINE("host", host), .variants = EMAIL, .fallback_text = "localhost", .check = host_check,
      .help = "The SMTP server (email)" },
    { AT("port", FIELD_INT32, port), .variants = EMAIL, .min = 1, .max = UINT16_MAX,
      .help = "587, 465 or 25, by tls (email)" },
    { AT("tls", FIELD_CHOICE, tls), .variants = EMAIL, .flags = FIELD_ALWAYS, .choices = tls_modes,
      .help = "If omitted: implicit on port 465, none with no host, else starttls (email)" },
    { LINE("username", username), .variants = EMAIL, .help = "For signing in (email)" },
    { LINE("password", password), .variants = EMAIL, .flags = FIELD_SECRET,
      .help = "For signing in (email)" },
    FIELDS_KEPT_BY_STORE(Channel),
    { 0 },
};

const Shape channel_shape = { .fields = fields, .size = sizeof(Channel) };

static void channel_clear(void *channel) {
    shape_clear(&channel_shape, channel);
}

void channel_unref(Channel *channel) {
    if (channel)
        g_atomic_rc_box_release_full(channel, channel_clear);
}

static Channel *channel_read(const json_t *json, bool stored, GError **error) {
    g_autoptr(Channel) channel = g_atomic_rc_box_new0(Channel);
    if (!shape_read(&channel_shape, json, &(Reading){ .stored = stored }, channel, error))
        return NULL;
    if (!written_value(json, "tls") && channel->port == usual_ports[MAIL_TLS_IMPLICIT])
        channel->tls = MAIL_TLS_IMPLICIT;
    else if (!written_value(json, "tls") && !written_value(json, "host"))
        channel->tls = MAIL_TLS_NONE;
    if (!channel->port)
        channel->port = usual_ports[channel->tls];
    return g_steal_pointer(&channel);
}

Channel *channel_from_json(const json_t *stored, GError **error) {
    return channel_read(stored, true, error);
}

bool channel_header_is_secret(const Channel *channel, const char *name) {
    g_autofree char *key = g_strconcat("headers.", name, NULL);
    return key_sounds_secret(name) ||
           (channel->secret_keys &&
            g_strv_contains((const char *const *)channel->secret_keys, key));
}

static json_t *write_channel(const void *definition, View view) {
    const Channel *channel = definition;
    json_t *json = shape_write(&channel_shape, channel,
                               &(Writing){ .view = view, .variant = VARIANT(channel->type) });
    json_t *headers = json_object_get(json, "headers");
    for (char **pair = channel->headers; pair && *pair && !(view & VIEW_SECRETS); pair += 2)
        if (channel_header_is_secret(channel, pair[0]))
            json_object_set_new(headers, pair[0], json_string(SECRET_MASK));
    return json;
}

json_t *channel_to_json(const Channel *channel, View view) {
    return write_channel(channel, view);
}

json_t *channel_diff(const Channel *before, const Channel *after) {
    return fields_diff(write_channel, before, after);
}

static bool channel_check(const Channel *channel, const json_t *json, GError **error) {
    g_autofree char *what = g_strdup_printf("a channel of type %s", types[channel->type]);
    if (!shape_check_variant(&channel_shape, json, VARIANT(channel->type), what, error))
        return false;
    if (channel->type != CHANNEL_EMAIL)
        return channel->url || error_set_at(error, "url", "is required");
    if (channel->password && !channel->username)
        return error_set_at(error, "username", "is required with a password");
    return channel->to || error_set_at(error, "to", "is required");
}

Channel *channel_revise(const Channel *stored, const json_t *written, const ReviseContext *context,
                        bool *changed, GError **error) {
    json_auto_t *old = stored ? channel_to_json(stored, VIEW_SECRETS) : NULL;
    json_auto_t *json = shape_unmask(&channel_shape, written, old, error);
    g_autoptr(Channel) channel = json ? channel_read(json, false, error) : NULL;
    if (!channel || !channel_check(channel, json, error))
        return NULL;
    const Channel *base = stored ? stored : &(Channel){ 0 };
    channel->set = g_strdup(context->set ? context->set : base->set);
    *changed = fields_differ(write_channel, stored, channel);
    channel->version = base->version + *changed;
    channel->revision = base->revision;
    return g_steal_pointer(&channel);
}
