/* builder.c: queries that are put together from optional parts. */
#include "store/sql/sql.h"

SqlBuilder sql_builder(const char *text) {
    return (SqlBuilder){ g_string_new(text), sql_values_new(),
                         g_ptr_array_new_with_free_func(g_free) };
}

void sql_builder_clear(SqlBuilder *builder) {
    g_string_free(builder->text, TRUE);
    g_array_unref(builder->values);
    g_ptr_array_unref(builder->kept);
}

void sql_append(SqlBuilder *builder, const char *text, SqlArgs args) {
    g_string_append(builder->text, text);
    sql_values_add(builder->values, args);
}

/* The last is repeated up to a power of two, so that few statements need preparing. */
void sql_append_texts(SqlBuilder *builder, const char *const *texts, size_t count) {
    g_assert(count > 0 && count <= SQL_TEXTS_MAX);
    for (size_t i = 0; i < count || (i & (i - 1)) != 0; i++)
        sql_append(builder, i == 0 ? "(?" : ", ?", SQL_ARGS(sql_text(texts[MIN(i, count - 1)])));
    g_string_append_c(builder->text, ')');
}

void sql_append_among(SqlBuilder *builder, const char *column, const GArray *ids) {
    if (!ids)
        return;
    int64_t *wide = g_new(int64_t, ids->len);
    for (guint i = 0; i < ids->len; i++)
        wide[i] = g_array_index(ids, int32_t, i);
    g_ptr_array_add(builder->kept, wide);
    g_string_append_printf(builder->text, " AND %s", column);
    sql_append(builder, " IN ??", SQL_ARGS(sql_list(wide, ids->len)));
}

SqlRows *sql_builder_query(Store *store, const SqlBuilder *builder, GError **error) {
    return sql_query(store, builder->text->str, sql_values(builder->values), error);
}
