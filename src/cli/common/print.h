/* print.h: output for people. Whatever a node or a job says stays text on the terminal. */
#pragma once
#include "cli/common/command.h"

enum {
    TABLE_COLUMNS_MAX = 12
};

/* A table ends with a NULL title. */
typedef struct {
    const char *title;
    const char *path;                  /* Such as "status.next". */
    char *(*text)(const json_t *item); /* In place of the path. */
    bool is_time;
} Column;

typedef struct {
    const Column *columns;
    bool json;
    size_t rows;
    size_t widths[TABLE_COLUMNS_MAX];
} Table;

void table_add(Table *table, const json_t *items);
void table_end(const Table *table);
void print_table(const Column *columns, const json_t *items);

/* The value at a path of keys, or NULL; and its string, or "". Both are borrowed. */
json_t *value_at(const json_t *json, const char *path);
const char *string_at(const json_t *json, const char *path);
/* Any value on one line; "" for none. The caller owns it. */
char *value_text(const json_t *value);

/* An instant of the API on this machine's clocks, to the second; "" for "". The caller owns it. */
char *local_time(const char *instant);

/* Spells out control characters, except line feeds and tabs. The caller owns the result. */
char *terminal_safe(const char *text, size_t size);

void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_error(const char *format, ...) G_GNUC_PRINTF(1, 2); /* To standard error. */
void print_warnings(const json_t *warnings);

/* These return true, to end a command. */
bool print_json(const json_t *json);
bool print_yaml(const json_t *json);
bool print_object(const Cli *cli, const json_t *json); /* As one of those two, by --json. */
/* The line, or with --json the object. */
bool print_result(const Cli *cli, const json_t *json, const char *format, ...) G_GNUC_PRINTF(3, 4);
