/* spell.h: the parts of statements that more than one dialect spells alike. */
#pragma once
#include "store/sql/driver.h"

/* Appends "table (a, b) ". */
void sql_spell_target(GString *text, const SqlInsert *insert);

/* How a dialect spells an upsert. */
typedef struct {
    const char *new_before, *new_after; /* Around a column's name, for the value being written. */
    const char *greater;
} UpsertWords;

/* Appends "a = new a, b = b + new b". */
void sql_spell_merge(GString *text, const SqlInsert *insert, const UpsertWords *words);

/* Appends what SQLite and PostgreSQL have for the insert's SqlWrite. */
void sql_spell_on_conflict(GString *text, const SqlInsert *insert, const char *greater);

/* Appends "a, b" for the primary key. */
void sql_spell_key(GString *text, const SqlTable *table);

/* Appends "1,2,3". */
void sql_spell_numbers(GString *text, const int64_t *numbers, size_t count);

/* Copies `text`, with what `spell` appends in place of each `?`, and of each `IN ??`. */
typedef void (*SpellArgument)(GString *out, const SqlValue *value, size_t index, void *data);
void sql_spell_arguments(GString *out, const char *text, SqlArgs args, SpellArgument spell,
                         void *data);
