/* Decides whether the time on an offer that came by mail can be trusted. Pure.
 *
 * A step back of the clock makes old mail look young, and its runs may have ended or been repeated
 * since. So mail also bears a stamp: the `order` of its executor's latest stored heartbeat. When a
 * node has seen a step, or may have missed one, it notes each executor's stamp. Mail with a higher
 * stamp was made after that moment, and so by the clock that the node has now. */
#include "roster/member.h"

#include <stdlib.h>

enum {
    STEP_MS = 1000,
    READ_GAP_MS =
        3000, /* In a longer gap between reads, the clock may have stepped and returned. */
};

static bool may_have_stepped(const Members *members, RosterTime now) {
    RosterTime read_at = members->read_at;
    int64_t gap_ms = now.monotonic_ms - read_at.monotonic_ms;
    return read_at.monotonic_ms == 0 || gap_ms > READ_GAP_MS ||
           llabs(now.clock_ms - read_at.clock_ms - gap_ms) > STEP_MS;
}

void stamps_note_read(Members *members, RosterTime read_at) {
    g_autoptr(GPtrArray) list = may_have_stepped(members, read_at) ? members_of(members, 0) : NULL;
    for (unsigned i = 0; list && i < list->len; i++) {
        Member *member = list->pdata[i];
        member->doubted_order = member->stored_order;
    }
    members->read_at = read_at;
}

int64_t members_stamp(const Members *members, int32_t app_id, const char *incarnation) {
    const Member *member = members_find_linked(members, app_id, incarnation);
    return member ? member->stored_order : 0;
}

int64_t members_doubted_stamp(const Members *members, int32_t app_id, const char *incarnation,
                              RosterTime now) {
    const Member *member = members_find_linked(members, app_id, incarnation);
    return member && !may_have_stepped(members, now) ? member->doubted_order : INT64_MAX;
}
