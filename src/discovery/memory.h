/* memory.h: keeps each app's last good list in the store, for a node that starts while the registry
 * is down. It belongs to the loop's thread, and does its SQL on a thread of its own. */
#pragma once
#include "model/app/app.h"
#include "net/loop.h"
#include "store/store.h"

typedef struct Memory Memory;

/* Called once for each save and recall. `list` is borrowed: what was saved or found. It is NULL if
 * the store failed, or has no list for the app's present `discovery`. */
typedef void (*MemoryDone)(const App *app, GPtrArray *list, void *data);

Memory *memory_new(Loop *loop, StorePool *stores, void *data); /* Borrows them. */
void memory_close(Memory *memory); /* Nothing is called back afterwards. Accepts NULL. */

/* Each takes its own references. A list is of Executor, and must not change. */
void memory_save(Memory *memory, App *app, GPtrArray *list, MemoryDone done);
void memory_recall(Memory *memory, App *app, MemoryDone done);
void memory_forget(Memory *memory, App *app);
