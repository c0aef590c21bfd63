/* viewer.h: the inside of a Viewer. */
#pragma once
#include "api/view/view.h"

enum {
    USERS_MAX = 1000 /* Of the jobs that name one job. */
};

struct Viewer {
    const Call *call;
    GHashTable *apps;      /* Name to App, or to NULL. */
    GHashTable *calendars; /* Name to NamedCalendar, or to NULL. */
    GHashTable *handlers;  /* App id to the GStrv of all its handlers, or to NULL if unknown. */
    GHashTable *stored;    /* Name to a stored Job that has been read. */
    GHashTable *assumed;   /* The names of the workflows that are assumed, */
    GHashTable *runners;   /* and a job's name to those of them that run it: a GPtrArray of Job. */
    GHashTable *unharmed;  /* Schedules, as text, about which their calendar raises no warning. */
};

const NamedCalendar *viewer_calendar_of(Viewer *viewer, const Job *job); /* Borrowed, or NULL. */
