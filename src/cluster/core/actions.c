/* The actions that wait for the core's host. */
#include "cluster/core/state.h"

void actions_add(Core *core, Action action) {
    g_array_append_val(core->actions, action);
}

void actions_log(Core *core, GLogLevelFlags level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    actions_add(core, (Action){ ACTION_LOG, .level = level, .text = text });
}

bool core_next_action(Core *core, Action *out) {
    if (core->actions->len == 0)
        return false;
    *out = g_array_index(core->actions, Action, core->next_action++);
    if (core->next_action == core->actions->len)
        g_array_set_size(core->actions, core->next_action = 0);
    return true;
}

void action_clear(Action *action) {
    g_clear_pointer(&action->effects, g_array_unref);
    g_clear_error(&action->reply.error);
    g_free(action->mail.to);
    g_free(action->mail.body);
    g_free(action->text);
}
