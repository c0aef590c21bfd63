/* xxl_executor.h: the calls that a stock executor serves. The rules of xxl.h apply. */
#pragma once
#include "protocol/xxl.h"

#define XXL_BEAT_BODY "{}"

typedef enum {
    XXL_BLOCK_SERIAL,
    XXL_BLOCK_DISCARD_LATER,
    XXL_BLOCK_COVER_EARLY,
} XxlBlock;

/* "run", which 3.5 calls "trigger". */
typedef struct {
    int32_t job_id;
    int64_t run_id;
    const char *handler;
    const char *params;
    XxlBlock block;
    int32_t timeout_seconds; /* 0: none, though Python then allows 600. */
    int64_t sent_ms;         /* Java files the log under this date: repeat it to read the log. */
    const char *glue_type;   /* See xxl_glue_type. NULL is written as "BEAN". */
    const char *source;
    int64_t
        source_version; /* Java caches the source by it, and kills the job's runs at a change. */
    int32_t shard, shard_count;
    json_t *document;
} XxlRun;

void xxl_run_write(GString *out, const XxlRun *run);
bool xxl_run_read(const char *body, size_t size, XxlRun *out, GError **error);
void xxl_run_clear(XxlRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XxlRun, xxl_run_clear)

/* Between a script's language ("shell") and its glue type ("GLUE_SHELL"). NULL if there is none,
 * as for "perl" and "BEAN". */
const char *xxl_glue_type(const char *language);
const char *xxl_glue_language(const char *glue_type);

/* "idleBeat" and "kill". */
void xxl_job_id_write(GString *out, int32_t job_id);
bool xxl_job_id_read(const char *body, size_t size, int32_t *out_job_id, GError **error);

typedef enum {
    XXL_IDLE,
    XXL_BUSY,
    XXL_IDLE_UNKNOWN, /* The executor refused the question: a wrong token or path. */
} XxlIdleness;

XxlIdleness xxl_reply_idleness(const XxlReply *reply); /* Of a reply to "idleBeat". */

/* Of a refusal to start a script: whether it shows that the executor runs only named handlers. */
bool xxl_reply_runs_no_scripts(const XxlReply *reply);

/* "log". Lines count from 1. */
typedef struct {
    int64_t run_id;
    int64_t sent_ms;
    int32_t from_line;
} XxlLogRequest;

void xxl_log_request_write(GString *out, const XxlLogRequest *request);
bool xxl_log_request_read(const char *body, size_t size, XxlLogRequest *out, GError **error);

typedef struct {
    const char *text; /* "" if there is nothing new. */
    int32_t from_line;
    int32_t next_line;  /* Where to ask next. Moves only with text, and never back. */
    bool is_end;        /* Executors disagree on it: stop when the run is over and text is "". */
    const char *notice; /* Read only. What the executor said in place of a log, or "". */
} XxlLog;

/* Reads the answer to a request for from_line. The strings are the reply's. */
bool xxl_log_read(const XxlReply *reply, int32_t from_line, XxlLog *out, GError **error);
void xxl_log_reply_write(GString *out, const XxlLog *log); /* The whole envelope. */
