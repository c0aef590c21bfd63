/* last_lists.h: keeps each app's last good list in the store, for a node that starts while the
 * registry is down. It belongs to the loop's thread, and does its SQL on a thread of its own. */
#pragma once
#include "model/app/app.h"
#include "net/loop.h"
#include "store/store.h"

typedef struct LastLists LastLists;

/* Called once for each save and recall. `list` is borrowed: what was saved or found. It is NULL if
 * the store failed, or has no list for the app's present `discovery`. */
typedef void (*LastListsDone)(const App *app, GPtrArray *list, void *data);

LastLists *last_lists_new(Loop *loop, StorePool *stores, void *data); /* Borrows them. */
void last_lists_close(LastLists *lists); /* Nothing is called back afterwards. Accepts NULL. */

/* Each takes its own references. A list is of Executor, and must not change. */
void last_lists_save(LastLists *lists, App *app, GPtrArray *list, LastListsDone done);
void last_lists_recall(LastLists *lists, App *app, LastListsDone done);
void last_lists_forget(LastLists *lists, App *app);
