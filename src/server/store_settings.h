/* store_settings.h: the settings that say where the store is. */
#pragma once
#include "model/settings/settings.h"
#include "store/store.h"

// clang-format off
#define STORE_SETTINGS \
    { "data", SETTING_TEXT, NULL, "DIR", "The data folder (default: ~/.local/share/belfry)" }, \
    { "store", SETTING_TEXT, NULL, "URL", "postgres://... or mysql://..., in place of SQLite" }, \
    { "store-password", SETTING_SECRET, NULL, NULL, "The password for a --store URL with none" }, \
    { "store-key", SETTING_SECRET, NULL, NULL, "Encrypts every secret in the store and in backups" }, \
    { "store-old-key", SETTING_SECRET, NULL, NULL, "The key before that one, while it is changed" }
// clang-format on

/* The caller owns the results. */
char *store_settings_data_dir(const Settings *settings);
StorePool *store_settings_open(const Settings *settings, const char *node, GError **error);
/* For a restore, which gives the store its key only if it succeeds. */
StorePool *store_settings_open_as_it_is(const Settings *settings, const char *node, GError **error);
StorePool *store_settings_visit(const Settings *settings, GError **error); /* Only to look. */
GArray *store_settings_review(const Settings *settings, GError **error);   /* Of StoreFlaw. */
