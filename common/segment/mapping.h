/* Shared mappings that survive the truncation of their file. */
#pragma once

#include <stddef.h>

/* Two at a time at most. NULL on failure, with errno set. */
void *mapping_open(int fd, size_t size, int protection);
void mapping_close(void *start, size_t size);
