/* channel.h: where alerts go. Immutable once shared. */
#pragma once
#include "model/fields/definition.h"

typedef enum {
    CHANNEL_WEBHOOK,
    CHANNEL_EMAIL,
    CHANNEL_DINGTALK,
    CHANNEL_WECOM,
    CHANNEL_FEISHU,
    CHANNEL_SLACK,
} ChannelType;

typedef enum {
    MAIL_TLS_STARTTLS,
    MAIL_TLS_IMPLICIT,
    MAIL_TLS_NONE,
} MailTls;

/* Strings and lists are NULL when absent. */
typedef struct Channel {
    int32_t version;
    int64_t revision;
    char *name, *description;
    ChannelType type;

    char *url;     /* All but email. A secret. */
    char *secret;  /* Signs: webhook, dingtalk, feishu. */
    char *keyword; /* Put before the text: dingtalk, feishu. */
    char *body;    /* A webhook's template. */
    Pairs headers; /* Of a webhook. */
    GStrv secret_keys;

    GStrv to; /* This and the rest: email. Defaults are filled in. */
    char *from, *host;
    int32_t port;
    MailTls tls;
    char *username, *password;

    char *set;        /* The mark of `apply --set`. */
    char *unreadable; /* Why this is only a stand-in: see definition.h. */
} Channel;

/* Whether the value of one of its headers is a secret. */
bool channel_header_is_secret(const Channel *channel, const char *name);

void channel_unref(Channel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_unref)

/* See definition.h. */
extern const Shape channel_shape;
Channel *channel_from_json(const json_t *stored, GError **error);
json_t *channel_to_json(const Channel *channel, View view);
Channel *channel_revise(const Channel *stored, const json_t *written, const ReviseContext *context,
                        bool *changed, GError **error);
json_t *channel_diff(const Channel *before, const Channel *after);
