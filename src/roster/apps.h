/* apps.h: the apps as this node last read them. For the loop's thread; results are borrowed. */
#pragma once
#include "model/app/app.h"

typedef struct Apps Apps;

Apps *apps_new(void);
void apps_free(Apps *apps);

void apps_put(Apps *apps, App *app);
void apps_remove(Apps *apps, int32_t id);

App *apps_find(const Apps *apps, const char *name);
App *apps_find_id(const Apps *apps, int32_t id);
/* Appends to `ids` (int32_t) that of each app that is not among `kept` (App). */
void apps_list_others(const Apps *apps, const GPtrArray *kept, GArray *ids);
const GPtrArray *apps_with_secrets(const Apps *apps); /* Of App: those that have any to mask. */
bool apps_any_accepts(const Apps *apps, const AppKey *key, int64_t now_ms);

/* What we show to an app's stock executors. Either token, and so the result, may be NULL. */
const char *app_outbound_token(const App *app, const char *shared_token, bool old, int64_t now_ms);
