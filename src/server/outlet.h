/* outlet.h: standard output and standard error that never make their writer wait. */
#pragma once

/* Replaces stdout and stderr, for libraries and plugins too, by streams that a thread writes out.
 * Each holds 1 MiB for a slow reader, and then drops lines and counts them. An exit or an abort
 * waits up to 2 s for what they hold. Call it once, before any other thread starts. */
void outlets_open(void);
