/* call.h: an effect as a call of XXL-JOB's wire, and its reply as an event. No I/O. */
#pragma once
#include "engine/effect.h"
#include "engine/event.h"
#include "net/client/client.h"

/* Appends the body, and returns the call's name. */
const char *stock_call_write(GString *body, const Effect *effect, bool as_trigger);

typedef struct {
    EventKind kind;
    bool was_answered;    /* A whole HTTP reply came, whatever it says. */
    char *message;        /* The caller frees it. */
    bool is_unknown_call; /* Nothing was started, and the other name for a start may work. */
    bool runs_no_scripts; /* The executor refused a script, and runs only named handlers. */
} StockAnswer;

StockAnswer stock_call_read(const Effect *effect, const HttpReply *reply);

/* Why a call got no answer, with the likely cause if there is one. The caller frees it. */
char *stock_call_explain(const Effect *effect, const HttpReply *reply);

/* The answer to an effect for which no call was made. */
EventKind stock_call_withheld(const Effect *effect);
