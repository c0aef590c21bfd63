/* secret.h: a stored secret is kept, replaced or removed, but never edited or laid open. */
#pragma once
#include <jansson.h>

#include "model/error.h"

/* In a written `secret_keys`, this stands for the stored list, so that the others add to it. */
#define SECRET_KEYS_STORED "..."

/* Whether some text in it may have been made by editing a mask. */
bool has_edited_mask(const json_t *written);
/* Refuses such a text in the place of a stored secret. The other two are the stored definition,
 * with VIEW_SECRETS and without. */
bool check_masks_whole(const json_t *written, const json_t *plain, const json_t *masked,
                       GError **error);
