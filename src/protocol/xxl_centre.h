/* xxl_centre.h: the calls that a centre serves. The rules of xxl.h apply. */
#pragma once
#include "protocol/xxl.h"

enum {
    XXL_ADDRESS_LIMIT = 255,           /* Bytes. */
    XXL_REGISTRATION_LIMIT = 64 << 10, /* Bytes. It is read before its sender is known. */
    XXL_MESSAGE_LIMIT = 50000,         /* Bytes of a result's message that are written. */
};

/* api/registry and api/registryRemove. */
typedef struct {
    const char *app;
    const char *address; /* An http or https URL, exactly as sent: it feeds sorting and hashing. */
    bool is_executor;    /* Read only. Other groups are to be acknowledged and ignored. */
    json_t *document;
} XxlRegistration;

bool xxl_registration_read(const char *body, size_t size, XxlRegistration *out, GError **error);
void xxl_registration_clear(XxlRegistration *registration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XxlRegistration, xxl_registration_clear)
void xxl_registration_write(GString *out, const char *app, const char *address);

typedef struct {
    int64_t run_id;
    int64_t sent_ms; /* Written only: the run request's own. */
    int code;
    const char *message;
} XxlResult;

/* api/callback. */
typedef struct {
    XxlResult *results;
    size_t count;
    /* Names the first item that was left out as malformed, or is NULL. The others still count:
     * Java would send a refused batch again for ever. */
    char *complaint;
    json_t *document; /* This or `text` holds the messages. */
    char *text;
} XxlCallback;

/* Fails if the body is no batch, or if it has items and every one is malformed. */
bool xxl_callback_read(const char *body, size_t size, XxlCallback *out, GError **error);
void xxl_callback_clear(XxlCallback *callback);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XxlCallback, xxl_callback_clear)
/* A 3.5 centre takes only the wrapped form, and older ones only the bare array. The wrong one is
 * refused with code 500 and no effect: try the other, and remember which worked. */
void xxl_callback_write(GString *out, const XxlResult *results, size_t count, bool wrapped);
