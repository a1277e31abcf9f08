#include "reporter/buffer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_grow(Buffer *buffer, size_t more)
{
    buffer->capacity = 2 * (buffer->size + more) + 1024;
    buffer->data = must(realloc(buffer->data, buffer->capacity));
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    AUTO_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    buffer_bytes(buffer, must(length < 0 ? NULL : text), (size_t)length);
}

void buffer_number(Buffer *buffer, double value, int width, int decimals, const char *unknown)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    char digits[48];
    char *end = digits + sizeof digits;
    char *at = end;
    double scaled = fabs(value) * scales[decimals] + 0.5;
    if (scaled < 9e18) {
        uint64_t rest = (uint64_t)(int64_t)scaled;
        bool negative = value < 0 && rest > 0;
        for (int i = 0; i < decimals; i++, rest /= 10)
            *--at = (char)('0' + rest % 10);
        if (decimals > 0)
            *--at = '.';
        do
            *--at = (char)('0' + rest % 10);
        while (rest /= 10);
        if (negative)
            *--at = '-';
    } else {
        for (size_t i = strlen(unknown); i > 0; i--)
            *--at = unknown[i - 1];
    }
    while (end - at < width)
        *--at = ' ';
    buffer_bytes(buffer, at, (size_t)(end - at));
}
