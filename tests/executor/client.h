/* client.h: the program as a client. */
#pragma once
#include <stdbool.h>

/* Makes the one call that the arguments ask for, and prints what came of it. False if none. */
bool act_as_client(char **arguments);
