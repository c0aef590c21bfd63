/* run_folder.h: a run's private folder, for its script, body, outputs and artifact. */
#pragma once
#include "agent/account.h"
#include "agent/files/tree.h"
#include "belfry.h"

#define RUN_FOLDER_BODY "body"
#define RUN_FOLDER_OUTPUTS "outputs"
#define RUN_FOLDER_WORK "work"

typedef struct {
    char *path;
    int fd;
    Owner owner; /* Who gets what is put there. */
} RunFolder;

/* Makes one in the temporary folder. `account` may be NULL. */
RunFolder *run_folder_new(const Account *account, GError **error);
void run_folder_free(RunFolder *folder); /* Removes it. */

bool run_folder_write(const RunFolder *folder, const char *name, const char *text, GError **error);
/* Lets the run's account in. From then on its content is not to be trusted. */
bool run_folder_hand_over(const RunFolder *folder, GError **error);
/* Sets the outputs that the program wrote. */
bool run_folder_read_outputs(const RunFolder *folder, BelfryRun *run, GError **error);

/* Removes the folder of a run of an earlier agent, by the path of something in it. */
void run_folder_remove_around(const char *path);
