#include "common/json.h"

#include <math.h>

void json_figure(Buffer *out, const char *key, double value)
{
    json_key(out, key);
    if (isfinite(value))
        buffer_printf(out, "%.7g", value);
    else
        buffer_text(out, "null");
}

void json_text(Buffer *out, const char *key, const char *text)
{
    json_raw(out, key, text ? "\"" : "null");
    for (size_t length = 0; text && *text; text += MAX(length, 1)) {
        length = text_character_length(text);
        unsigned char first = (unsigned char)*text;
        if (length == 0)
            buffer_text(out, "?");
        else if (first == '"' || first == '\\')
            buffer_printf(out, "\\%c", first);
        else if (first < ' ' || first == 0x7f)
            buffer_printf(out, "\\u%04x", first);
        else
            buffer_bytes(out, text, length);
    }
    if (text)
        buffer_text(out, "\"");
}

void json_begin_line(Buffer *out, const char *type)
{
    buffer_text(out, "{");
    json_text(out, "type", type);
}

void json_end_line(Buffer *out)
{
    buffer_text(out, "}\n");
}
