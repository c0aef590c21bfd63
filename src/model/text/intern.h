/* intern.h: one copy of each short text that many jobs share. */
#pragma once

/* Equal texts give the same pointer, which is never freed. Any thread may call it. */
const char *text_intern(const char *text);
