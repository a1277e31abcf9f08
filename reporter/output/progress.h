/* A progress bar on stderr, drawn only if that is a terminal. */
#pragma once

#include <stdint.h>

void progress_show(const char *label, uint64_t done, uint64_t total);
void progress_clear(void);
