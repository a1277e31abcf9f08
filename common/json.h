/*
 * The one way that dtop writes JSON: straight into a buffer, since a tree of 1,024 rows would take
 * milliseconds to build. `key` is NULL for an array's element or the outermost value.
 */
#pragma once

#include "common/buffer.h"

/* Writes the comma, if one is due, and the key. */
static inline void json_key(Buffer *out, const char *key)
{
    const char *last = out->size ? &out->data[out->size - 1] : "\n";
    if (*last != '{' && *last != '[' && *last != '\n')
        buffer_text(out, ",");
    if (!key)
        return;
    buffer_text(out, "\"");
    buffer_text(out, key);
    buffer_text(out, "\":");
}

/* Opens an object or an array, or writes true, false or null. */
static inline void json_raw(Buffer *out, const char *key, const char *text)
{
    json_key(out, key);
    buffer_text(out, text);
}

static inline void json_flag(Buffer *out, const char *key, bool value)
{
    json_raw(out, key, value ? "true" : "false");
}

/* These two write null for what is not finite. */
static inline void json_fixed(Buffer *out, const char *key, double value, int decimals)
{
    json_key(out, key);
    buffer_number(out, value, 0, decimals, "null");
}

void json_figure(Buffer *out, const char *key, double value);

/* null for NULL. Bytes that are not UTF-8 become '?'. */
void json_text(Buffer *out, const char *key, const char *text);

/* Opens a line's object, with its type. json_end_line() closes it. */
void json_begin_line(Buffer *out, const char *type);
void json_end_line(Buffer *out);
