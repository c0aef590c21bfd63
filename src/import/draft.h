/* draft.h: a job file in the making, and what the importers do to one. */
#pragma once
#include "model/fields/definition.h"

/* All but `warnings` are owned. */
typedef struct {
    json_t *apps, *jobs, *users;
    json_t *channels; /* By e-mail address. */
    GPtrArray *warnings;
} Draft;

Draft draft_new(GPtrArray *warnings);
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

void draft_warn(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Has the job alert each address of a list, through an e-mail channel of its own. `place` begins
 * each warning. */
void draft_add_mail(Draft *draft, json_t *job, const char *addresses, const char *place);

/* Pauses a job that cannot be trusted to behave as it did, and says why there and in a warning. */
void draft_hold(Draft *draft, json_t *job, const char *place, const char *cause);

/* Adds the job, so that the file still applies: it is held without the fields that `apply` would
 * refuse, or left out (false) if it cannot do without them. */
bool draft_add_job(Draft *draft, json_t *job, const char *place);

/* Adds an app with only a name, and warns of what that does to one that exists. */
void draft_add_bare_app(Draft *draft, const char *name);

/* The job file, ready to print: escaped, and without its empty lists. The caller owns it. */
json_t *draft_finish(const Draft *draft);

/* Sets a text field, unless the text is NULL or empty. */
void draft_set_text(json_t *object, const char *key, const char *text);
void draft_add_to_description(json_t *job, const char *line);

/* The nearest thing to `text` that is a name and leaves room for a number. The caller owns it. */
char *draft_name(const char *text, const char *fallback);

/* The e-mail channel for an address. The caller owns it; if it is no address, NULL with error. */
json_t *draft_mail_channel(const char *address, GError **error);
/* The items of a list that was typed with commas, semicolons or spaces. The caller owns it. */
GStrv draft_split(const char *list);
