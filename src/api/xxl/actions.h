/* actions.h: what XXL-JOB's management routes do. Each takes a form, which is a row as in
 * xxl_row.h, and changes nothing except through the REST API's routes, with their rules and audit.
 */
#pragma once
#include "api/routes/route.h"
#include "import/xxl_row.h"

/* Gives the reply's payload, which is JSON's null if there is none, and for a list a page of
 * xxl_page. The caller owns it. On failure, NULL with error set. */
typedef json_t *XxlAction(Call *call, json_t *form, GError **error);

/* groups.c */
XxlAction xxl_list_groups, xxl_load_group, xxl_save_group, xxl_update_group, xxl_remove_group;
/* job_list.c */
XxlAction xxl_list_jobs, xxl_preview_schedule;
/* job_edit.c */
XxlAction xxl_add_job, xxl_update_job, xxl_save_source;
/* job_control.c */
XxlAction xxl_remove_job, xxl_start_job, xxl_stop_job, xxl_trigger_job;
/* runs.c */
XxlAction xxl_list_runs, xxl_read_log, xxl_kill_run;

/* The rest are in actions.c. The caller owns each result. */

bool xxl_read_id(const json_t *form, const char *key, int64_t max, int64_t *out, GError **error);
/* Each takes the id in a form's field, and needs the right to see what it finds. */
App *xxl_find_app(const Call *call, const json_t *form, const char *key, GError **error);
Job *xxl_find_job(const Call *call, const json_t *form, const char *key, GError **error);
/* The apps to list: `jobGroup` if that is above 0, or else as call_app_ids. */
bool xxl_app_ids(const Call *call, const json_t *form, GArray **out_ids, GError **error);

/* As route_invoke, for a route whose reply is not needed. Takes `input`, which may be NULL. */
json_t *xxl_invoke(const Call *call, const char *method, json_t *input, GError **error,
                   const char *path_format, ...) G_GNUC_PRINTF(5, 6);

/* Whether the text holds what the form's field asks for, in any letter case. */
bool xxl_matches(const char *text, const json_t *form, const char *key);

typedef struct {
    int64_t offset, size;
} XxlWindow;

bool xxl_read_window(const json_t *form, XxlWindow *out, GError **error);
bool xxl_window_holds(XxlWindow window, int64_t index);
json_t *xxl_page(json_t *rows, int64_t total); /* Takes the rows. */

json_t *xxl_date(int64_t instant_ms); /* JSON's null for 0. */
