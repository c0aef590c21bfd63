/* mail_in.h: carries out the mail that mail_out.h writes. */
#pragma once
#include "engine/state/state.h"

/* The run that the mail is about, or 0 if it starts a firing. */
int64_t mail_in_subject(const json_t *body);

/* Whether the mail names a job whose definition has yet to reach this engine. */
bool mail_in_is_early(const Engine *engine, const json_t *body);

/* `subject` is NULL if the mail has none, or that run no longer exists. */
void mail_in_apply(Engine *engine, int partition, const json_t *body, LiveRun *subject);
