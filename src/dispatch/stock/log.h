/* log.h: reads a run's log from the stock executor that keeps it. It blocks for a few seconds
 * at most, so the loop's thread must not call it. */
#pragma once
#include "model/app/app.h"
#include "model/run/run.h"

typedef struct {
    const char *shared_token, *ca_file; /* Either may be NULL. */
    int64_t now_ms;
} StockLogOptions;

typedef struct {
    char *text;        /* "" if there is nothing new. */
    char *notice;      /* What the executor said in place of a log, or "". */
    int32_t next_line; /* Where to ask next. Lines count from 1. */
} StockLog;

/* BELFRY_ERROR_UNAVAILABLE if the executor does not answer, or refuses. The app's secrets are
 * masked. */
bool stock_log_read(const StockLogOptions *options, const App *app, const Run *run,
                    int32_t from_line, StockLog *out, GError **error);
void stock_log_clear(StockLog *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StockLog, stock_log_clear)
