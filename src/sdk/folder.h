/* folder.h: an executor's data folder: its lock, its last incarnation, and undelivered reports. */
#pragma once
#include "protocol/link.h"

typedef struct Folder Folder;

/* Makes the folder if need be, and fails if another process has it. */
Folder *folder_open(const char *path, const LinkSender *sender, GError **error);
void folder_close(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_close)

bool folder_is_in_use(const char *path);
/* Marks a folder as having no incarnation to name as dead, unless it is in use or holds reports. */
void folder_retire(const char *path);
bool folder_is_retired(const char *path); /* Also if no executor has had it. */

/* The same executor's last incarnation, which is dead since the lock was free; or NULL. */
const char *folder_predecessor(const Folder *folder);
/* A process that inherits this keeps the folder from the next incarnation until it ends. */
int folder_lock_fd(const Folder *folder);

/* Output leaves room for results, and for a node's store on the same disk. */
bool folder_has_room_for_output(const Folder *folder, size_t size);
/* The caller frees the file's path. */
char *folder_save_report(Folder *folder, const char *text, GError **error);
GPtrArray *folder_list_reports(const Folder *folder); /* Paths, oldest first. */
