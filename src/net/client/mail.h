/* mail.h: sends one plain-text e-mail over SMTP. It blocks. */
#pragma once
#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *host;
    int port;
    bool implicit_tls;
    bool starttls;                   /* Demanded: a server that lacks it gets nothing. */
    const char *ca_file;             /* May be NULL. */
    const char *username, *password; /* May be NULL. */
    const char *from;                /* This and each of `to`: a bare address, already checked. */
    const char *const *to;           /* Ends in NULL. */
    const char *const *recipients;   /* Those of `to` whom this sending is for; likewise. */
    const char *subject, *text;      /* Valid UTF-8. */
    int64_t timeout_ms;              /* Until the letter is with the server, */
    int64_t acceptance_ms;           /* and from then until it has said whether it takes it. */
    const atomic_bool *stop;         /* It gives up soon after any thread sets this. May be NULL. */
} Letter;

typedef enum {
    LETTER_SENT,     /* To at least one recipient. */
    LETTER_DEFERRED, /* Trying again may work. */
    LETTER_REFUSED,
    LETTER_CONTENT_REFUSED, /* After the server had read it. */
} LetterOutcome;

/* The caller frees the texts. */
typedef struct {
    LetterOutcome outcome;
    char *answer;   /* The server's last word, or why there was none, and whom it did not take. */
    GStrv deferred; /* Of a letter that was sent: those for whom it must be tried again. */
    bool left_some_out; /* Of a letter that was sent: a recipient was deferred or refused. */
} Posting;

Posting mail_send(const Letter *letter);
