/* Text being put together for one write. Numbers look the same under any locale. */
#pragma once

#include "common/base.h"

#include <string.h>

/* Starts zeroed. */
typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_free(Buffer *buffer);
void buffer_grow(Buffer *buffer, size_t more);

static inline void buffer_bytes(Buffer *buffer, const char *bytes, size_t size)
{
    if (buffer->size + size >= buffer->capacity)
        buffer_grow(buffer, size);
    memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
}

static inline void buffer_text(Buffer *buffer, const char *text)
{
    buffer_bytes(buffer, text, strlen(text));
}

/* Valid until the next change. */
static inline const char *buffer_string(Buffer *buffer)
{
    buffer_bytes(buffer, "", 1);
    buffer->size--;
    return buffer->data;
}

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

/*
 * As "%*.*f" with up to 9 decimals, but never "-0.0", and `unknown` for what is not finite.
 * With printf, this would be most of the cost of a reading of many CPUs.
 */
void buffer_number(Buffer *buffer, double value, int width, int decimals, const char *unknown);
