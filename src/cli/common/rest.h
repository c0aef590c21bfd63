/* rest.h: calls to a node's REST API. Paths start after /api/v1. The caller owns results. */
#pragma once
#include <stdio.h>

#include "cli/common/command.h"
#include "cli/common/print.h"

/* A field left at zero is absent. */
typedef struct {
    const char *method, *path;
    const json_t *query; /* An object of texts. */
    const json_t *body;
    const char *header;
    FILE *sink;        /* Takes the reply's body in place of the result. */
    json_t **problems; /* Receives the `errors` of a refusal. */
} RestCall;

/* Sets the Cli's servers, and its token if a variable gives one. The first call does so itself. */
bool rest_connect(Cli *cli, GError **error);

/* A reply with no body gives an empty object. BELFRY_ERROR_UNAVAILABLE: it may work later. */
json_t *rest_call(Cli *cli, const RestCall *call, GError **error);
json_t *rest_get(Cli *cli, const char *path, GError **error);
json_t *rest_post(Cli *cli, const char *path, const json_t *body, GError **error);

/* A GET for a command that waits. It rides out a node's restart. */
json_t *rest_poll(Cli *cli, const char *path, GError **error);
/* Sleeps between polls, a little longer each time. *round starts at 0. */
void rest_sleep(int *round);

/* Prints as many items of a list as --limit says, or else `limit` (0: all), a page at a time. */
#define LIMIT_FLAG FLAG_VALUE("limit", "N", "At most this many (default: 0, all)")
bool rest_print_list(Cli *cli, const RestCall *call, int64_t limit, const Column *columns,
                     GError **error);
/* A PUT that replaces nothing. `name` is for the error. */
json_t *rest_create(Cli *cli, const char *path, const json_t *body, const char *name,
                    GError **error);
/* Deletes it, and says so. */
bool rest_remove(Cli *cli, const char *path, const char *name, GError **error);

/* PREFIX/NAME and then the suffix, with the name escaped. */
char *rest_path(const char *prefix, const char *name, const char *suffix);
/* The path of the job APP/NAME and then the suffix. NULL for what is no such name. */
char *rest_job_path(Cli *cli, const char *job, const char *suffix, GError **error);
/* Adds a flag that is a time. A bare duration comes after `direction`: "now+" or "now-". */
void rest_put_time(const Cli *cli, json_t *object, const char *name, const char *direction);
/* Adds --since and --until to a query. A bare duration means that long ago. */
void rest_query_times(const Cli *cli, json_t *query);
