/* image_name.h: the name of an OCI image, [REGISTRY/]PATH[:TAG][@sha256:DIGEST], as Docker reads
 * it. */
#pragma once
#include "model/error.h"

/* It owns its texts. */
typedef struct {
    char *registry;   /* HOST or HOST:PORT */
    char *repository; /* With the registry, as it was written. */
    char *tag;
    char *digest; /* 64 hex digits, or NULL. */
} ImageName;

bool image_name_parse(const char *text, ImageName *name, GError **error);
void image_name_clear(ImageName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImageName, image_name_clear)

bool image_name_check(const char *text, GError **error);
