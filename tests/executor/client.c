#include "client.h"

#include <belfry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *setting(char **arguments, const char *key) {
    for (size_t size = strlen(key); *arguments; arguments++)
        if (strncmp(*arguments, key, size) == 0 && (*arguments)[size] == '=')
            return *arguments + size + 1;
    return NULL;
}

static BelfryTrigger *trigger_new(char **arguments) {
    BelfryTrigger *trigger = belfry_trigger_new(setting(arguments, "trigger"));
    for (const char **field = (const char *[]){ "params", "key", "at", NULL }; *field; field++)
        if (setting(arguments, *field))
            belfry_trigger_set(trigger, *field, setting(arguments, *field));
    if (setting(arguments, "input"))
        belfry_trigger_set_input(trigger, "day", setting(arguments, "input"));
    if (setting(arguments, "delay")) {
        char at[32];
        snprintf(at, sizeof at, "+%sms", setting(arguments, "delay"));
        belfry_trigger_set(trigger, "at", at);
    }
    return trigger;
}

static void trigger_and_wait(BelfryClient *client, char **arguments) {
    BelfryTrigger *trigger = trigger_new(arguments);
    bool existing;
    int64_t firing = belfry_client_trigger(client, trigger, &existing);
    belfry_trigger_free(trigger);
    if (!firing)
        return;
    printf("%s %lld\n", existing ? "existing" : "new", (long long)firing);
    const char *state =
        setting(arguments, "wait") ? belfry_client_wait(client, firing, INT64_MAX) : NULL;
    if (state)
        puts(state);
}

bool act_as_client(char **arguments) {
    const char *cancel = setting(arguments, "cancel");
    if (!cancel && !setting(arguments, "trigger"))
        return false;
    BelfryClient *client = belfry_client_new();
    const char *timeout = setting(arguments, "timeout"), *repeat = setting(arguments, "repeat");
    if (timeout)
        belfry_client_set_timeout_ms(client, strtol(timeout, NULL, 10));
    if (repeat)
        belfry_client_set_repeat_ms(client, strtol(repeat, NULL, 10));
    if (!cancel)
        trigger_and_wait(client, arguments);
    else if (belfry_client_cancel(client, cancel, setting(arguments, "key")))
        puts("cancelled");
    if (*belfry_client_error(client))
        printf("%s %d %s\n", belfry_client_in_doubt(client) ? "doubt" : "error",
               belfry_client_status(client), belfry_client_error(client));
    belfry_client_free(client);
    return true;
}
