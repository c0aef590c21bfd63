#include "store/sql/spell.h"

void sql_spell_target(GString *text, const SqlInsert *insert) {
    g_string_append(g_string_append(text, insert->table->name), " (");
    for (size_t i = 0; i < insert->width; i++) {
        g_string_append(text, i > 0 ? ", " : "");
        g_string_append(text, insert->columns[i].name);
    }
    g_string_append(text, ") ");
}

void sql_spell_key(GString *text, const SqlTable *table) {
    for (int i = 0; i < sql_key_width(table); i++) {
        g_string_append(text, i > 0 ? ", " : "");
        g_string_append(text, table->columns[i].name);
    }
}

static void append_all(GString *text, const char *const *parts) {
    for (; *parts; parts++)
        g_string_append(text, *parts);
}

#define APPEND(text, ...) append_all(text, (const char *const[]){ __VA_ARGS__, NULL })

void sql_spell_merge(GString *text, const SqlInsert *insert, const UpsertWords *words) {
    const char *table = insert->table->name;
    const SqlColumn *first = insert->table->columns + sql_key_width(insert->table);
    for (const SqlColumn *column = first; column->name; column++) {
        APPEND(text, column == first ? "" : ", ", column->name, " = ");
        if (column->type == SQL_SUM)
            APPEND(text, table, ".", column->name, " + ");
        if (column->type == SQL_PEAK)
            APPEND(text, words->greater, "(", table, ".", column->name, ", ");
        APPEND(text, words->new_before, column->name, words->new_after,
               column->type == SQL_PEAK ? ")" : "");
    }
}

void sql_spell_on_conflict(GString *text, const SqlInsert *insert, const char *greater) {
    if (insert->how == SQL_INSERT_IF_ABSENT)
        g_string_append(text, " ON CONFLICT DO NOTHING");
    if (insert->how != SQL_UPSERT)
        return;
    g_string_append(text, " ON CONFLICT (");
    sql_spell_key(text, insert->table);
    g_string_append(text, ") DO UPDATE SET ");
    sql_spell_merge(text, insert, &(UpsertWords){ "excluded.", "", greater });
}

/* The digits are made by hand, since printf would cost more than the database spends on the
 * number. */
void sql_spell_numbers(GString *text, const int64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char digits[24];
        char *start = digits + sizeof digits;
        uint64_t rest = numbers[i] < 0 ? -(uint64_t)numbers[i] : (uint64_t)numbers[i];
        do
            *--start = (char)('0' + rest % 10);
        while ((rest /= 10) > 0);
        if (numbers[i] < 0)
            *--start = '-';
        if (i > 0)
            *--start = ',';
        g_string_append_len(text, start, digits + sizeof digits - start);
    }
}

void sql_spell_arguments(GString *out, const char *text, SqlArgs args, SpellArgument spell,
                         void *data) {
    for (size_t i = 0; i < args.count; i++) {
        const char *placeholder = args.values[i].kind == SQL_VALUE_LIST ? "IN ??" : "?";
        const char *found = strstr(text, placeholder);
        g_assert(found);
        g_string_append_len(out, text, found - text);
        spell(out, &args.values[i], i, data);
        text = found + strlen(placeholder);
    }
    g_string_append(out, text);
}
