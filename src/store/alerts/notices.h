/* notices.h: the notices that batches have stored, until alerts are made of them. */
#pragma once
#include "model/batch/notice.h"
#include "store/sql/sql.h"

typedef struct {
    int64_t key;
    Notice notice;
} StoredNotice;

/* Every table keeps a notice in these columns, and `job_id` holds its subject. */
#define NOTICE_FIELDS "job_id, app_id, kind, reason, run_id, due_ms"
SqlValue notice_kind_value(NoticeKind kind);
Notice notice_at(const SqlRows *rows, int first); /* NOTICE_FIELDS, and then its time. */

void notice_add_row(GArray *values, const Notice *notice); /* For the table of notices. */

/* Of StoredNotice, oldest first. The caller owns it. */
GArray *store_read_notices(Store *store, int limit, GError **error);

/* Call it in the transaction that stores what they led to. BELFRY_ERROR_STALE if another node has
 * deleted one of them first: then roll back. */
bool store_delete_notices(Store *store, const GArray *notices, GError **error);
