/* lazy_library.h: libraries that few installations need, which an idle node should not carry. */
#pragma once
#include <stdbool.h>

#include "net/error.h"

typedef struct {
    const char *name;
    void **place; /* Gets the symbol's address. */
} LazySymbol;

typedef struct {
    const char *file;
    const char *need;          /* Begins the error: what needs the library, and its package. */
    const LazySymbol *symbols; /* Ends with one that has no name. */
    void (*set_up)(void);      /* If given, it is called once, before any use. */
    bool is_loaded;
} LazyLibrary;

/* Loads it for good, unless that is done. Any thread may call this. */
bool lazy_library_load(LazyLibrary *library, GError **error);
