/* What all code uses: small macros, cleanup attributes, allocation and text. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(free_pointer)
#define AUTO_CLOSE CLEANUP(close_descriptor)

static inline void free_pointer(void *pointer)
{
    free(*(void **)pointer);
}

/* Keeps errno, so that a caller can still report why the function failed. */
static inline void close_descriptor(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

/* musl lacks this. */
#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call)                                                                   \
    do {                                                                                           \
    } while ((call) == -1 && errno == EINTR)
#endif

/* Closes this descriptor and all above it. */
void close_from(int fd);

/* Wraps an allocation. dtop needs a few MiB at most and has no useful way on without them. */
static inline void *must(void *allocation)
{
    if (!allocation)
        abort();
    return allocation;
}

/* Makes room for one more in an array of `count` items, which is NULL at first. */
static inline void *array_grow(void *items, size_t count, size_t item_size)
{
    return count & (count - 1) ? items : must(realloc(items, MAX(2 * count, 1) * item_size));
}

/* Returns a newly allocated string. */
char *text_format(const char *format, ...) PRINTF_LIKE(1);

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The length in bytes of the UTF-8 character that `text` starts with; 0 if it is not valid. */
size_t text_character_length(const char *text);

/* Replaces control characters and broken UTF-8 in place, so that outside text cannot steer a
 * terminal. */
void text_make_printable(char *text);
