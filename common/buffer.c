#include "common/buffer.h"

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

/* Writes the spaces before `length` characters, and makes room for those. */
static void pad(Buffer *buffer, int length, int width)
{
    if (buffer->size + (size_t)MAX(length, width) >= buffer->capacity)
        buffer_grow(buffer, (size_t)MAX(length, width));
    for (; length < width; length++)
        buffer->data[buffer->size++] = ' ';
}

/* Moves the last `count` digits of *rest to just before `end`. Returns where they start. */
static inline char *put_digits(char *end, uint64_t *rest, int count)
{
#define TENS(d) #d "0" #d "1" #d "2" #d "3" #d "4" #d "5" #d "6" #d "7" #d "8" #d "9"
    static const char pairs[] =
        TENS(0) TENS(1) TENS(2) TENS(3) TENS(4) TENS(5) TENS(6) TENS(7) TENS(8) TENS(9);
    for (; count >= 2; count -= 2, *rest /= 100)
        memcpy(end -= 2, pairs + *rest % 100 * 2, 2);
    if (count > 0) {
        *--end = (char)('0' + *rest % 10);
        *rest /= 10;
    }
    return end;
}

void buffer_number(Buffer *buffer, double value, int width, int decimals, const char *unknown)
{
    static const int64_t scales[] = {1,      10,      100,      1000,      10000,
                                     100000, 1000000, 10000000, 100000000, 1000000000};
    double scaled = fabs(value) * (double)scales[decimals] + 0.5;
    if (!(scaled < 1e18)) {
        pad(buffer, (int)strlen(unknown), width);
        buffer_text(buffer, unknown);
        return;
    }
    uint64_t rest = (uint64_t)(int64_t)scaled;
    bool negative = value < 0 && rest > 0;
    int whole = 1;
    for (uint64_t limit = 10 * (uint64_t)scales[decimals]; rest >= limit; limit *= 10)
        whole++;
    int length = negative + whole + (decimals > 0) + decimals;
    pad(buffer, length, width);
    buffer->size += (size_t)length;

    char *at = put_digits(buffer->data + buffer->size, &rest, decimals);
    if (decimals > 0)
        *--at = '.';
    at = put_digits(at, &rest, whole);
    if (negative)
        *--at = '-';
}
