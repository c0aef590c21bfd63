/* job_file.h: the document that `apply` takes, and that `export` and `import` give. */
#pragma once
#include "model/fields/definition.h"

enum {
    JOB_FILE_BYTES_MAX = 64 << 20,
    JOB_FILE_ENTRIES_MAX = 200000, /* In each list. */
};

extern const Shape job_file_shape;

/* Checks the whole, and the keys and the identity of each entry. After that:
 * - `apps`, `jobs`, `workflows`, `channels`, `calendars`, `groups` and `users` are absent, null or
 * arrays of objects, each with a string `name` (and `app`, for jobs and workflows) that appears
 * once;
 * - workflows have `steps`, and jobs do not;
 * - a user is {name, role, apps: [names], password_digest: MD5 or SHA-256 in hex}, of which the
 *   last two are optional;
 * - `run_ids_above` is absent, null or an integer.
 * Values are checked by KIND_revise, whose error the caller places: error_at(error, "jobs[%zu]").
 */
bool job_file_check(const json_t *file, GError **error);

/* Replaces ${var.NAME} in all text but script source, and ${env.NAME} in secret fields; $${var.
 * gives ${var. What takes from the environment is added to its definition's `secret_keys`.
 * Drops the keys at the top that start with x-, which hold YAML anchors.
 * `environment` is as from g_get_environ, or NULL to refuse every reference. The caller owns the
 * result. */
json_t *job_file_expand(const json_t *file, Pairs variables, GStrv environment, GError **error);

/* The reverse, for a file that is printed: text that job_file_expand would change gets its $${.
 * The caller owns the result. */
json_t *job_file_escape(const json_t *file);

/* Writes ${env.NAME} in place of each mask in a file that has been escaped, with a name of its own
 * for each. Gives the names, which the caller owns. */
GStrv job_file_secrets_as_env(json_t *file);

/* Where a null or a number will become other text than was typed. `written` is what yaml_read made
 * of `text`. Gives the first few, each as a path and a cause that quotes no value. The caller owns
 * them. */
Pairs job_file_doubts(const json_t *written, const char *text, size_t size);

/* JSON Schema for editors. The context may be NULL. The caller owns the result. */
json_t *job_file_schema(const ReviseContext *context);
