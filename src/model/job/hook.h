/* hook.h: what a hook's secret may be. */
#pragma once
#include "model/job/job.h"

#define HOOK_SHARED_PREFIX "whsec_"
#define HOOK_PUBLIC_PREFIX "whpk_"

/* NULL unless the text is Base64, padded or not, of at least one byte. The caller owns it. */
GBytes *hook_decode_base64(const char *text);
/* The key in a Standard Webhooks secret, or NULL. A secret that has no prefix and is not Base64 is
 * its own key. The caller owns it. */
GBytes *hook_standard_key(const Hook *hook);

/* Refuses a secret with which no delivery could be verified, or any. The error does not show it. */
bool hook_check(const Hook *hook, GError **error);
