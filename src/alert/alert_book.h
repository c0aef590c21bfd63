/* alert_book.h: the open alerts. It decides what to tell which channel, and when. It does no I/O
 * and reads no clock. */
#pragma once
#include "store/alerts/alerts.h"

/* What a job asks of alerts. */
typedef struct {
    const char *job;                 /* APP/NAME; NULL if it has been removed. */
    const char *const *channels;     /* May be NULL. */
    const char *const *app_channels; /* Likewise. They too hear that a job cannot be read. */
    int64_t remind_every_ms;         /* 0: never. */
    bool paused;
    bool silenced;         /* Its trouble is not told, until the silence ends. */
    uint32_t acknowledged; /* Bit n: NoticeKind n gets no reminders. */
    uint32_t unwanted;     /* Bit n: NoticeKind n is not, or no longer, in `alert_on`. */
} AlertPolicy;

/* The result is borrowed until the next call. */
typedef AlertPolicy (*PolicyFinder)(int32_t job_id, void *data);

typedef struct AlertBook AlertBook;

/* Takes over the items of `stored` (of Alert), which may be NULL. */
AlertBook *alert_book_new(const GPtrArray *stored, PolicyFinder find, void *data);
void alert_book_free(AlertBook *book); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AlertBook, alert_book_free)

/* Takes in the notices of jobs, and the passing of time, and appends to `news`. Returns the alerts
 * to store or delete, which last until the next step. */
const GPtrArray *alert_book_step(AlertBook *book, const Notice *notices, size_t count,
                                 int64_t now_ms, GArray *news);

/* Whether the last step left an announcement waiting for the end of a silence. */
bool alert_book_withholds(const AlertBook *book);
/* Has the next step look at those again. Call it when a silence may have ended. */
void alert_book_review(AlertBook *book);

unsigned alert_book_open_count(const AlertBook *book);
