/* changes.h: what `apply` changed, for people. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

/* Takes the reply of POST /apply. A dry run also lists the fields of what is new. */
void changes_print(const json_t *result, bool dry_run);
/* The fields of one change, each on an indented line. */
void fields_print(const json_t *fields, bool created);
