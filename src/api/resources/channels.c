/* channels.c: reading and testing alert channels. */
#include "api/call/audit.h"
#include "api/resources/operations.h"
#include "api/resources/shared.h"
#include "store/definitions/definitions.h"

json_t *view_channel(const Channel *channel) {
    json_t *view = channel_to_json(channel, VIEW_DEFAULTS);
    json_object_set_new(view, "version", json_integer(channel->version));
    return view;
}

json_t *channels_list(Call *call, GError **error) {
    g_autoptr(GPtrArray) channels = store_list_channels(call->store, error);
    if (!channels)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < channels->len; i++) {
        const Channel *channel = channels->pdata[i];
        if (call_page_wants(call, items, channel->name))
            json_array_append_new(items, view_channel(channel));
    }
    return call_page(call, items, NULL, "name");
}

json_t *channel_get(Call *call, GError **error) {
    g_autoptr(Channel) channel = store_find_channel(call->store, call->name, error);
    return channel ? view_channel(channel) : NULL;
}

json_t *channel_test(Call *call, GError **error) {
    g_autoptr(Channel) channel = store_find_channel(call->store, call->name, error);
    if (!channel || !audit_write(call, (Act){ "test", "channel", call->name, NULL, NULL }, error))
        return NULL;
    g_autofree char *answer = NULL;
    bool delivered = alerter_test(call->host->alerter, channel, &answer);
    return json_pack("{sb so}", "delivered", delivered, "answer",
                     json_repaired(answer ? answer : "", -1));
}
