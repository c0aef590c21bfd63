/* letters.h: offers hold the values of secrets, so the mail to an app that has any is sealed, with
 * a key that follows from those values. A store without a key of its own then gets no further copy
 * of them. `to` is an executor's mail address, and the caller owns each result. */
#pragma once
#include "roster/apps.h"

char *letter_seal(const Apps *apps, const char *to, char *taken);

/* Empty mail if the secrets have changed meanwhile: the engine repeats what goes unanswered. */
char *letter_open(const Apps *apps, const char *to, const char *letter);
