#include "reporter/json.h"

#include <math.h>

void json_put_line(Buffer *out, json_t *value)
{
    AUTO_FREE char *text = must(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(7)));
    json_decref(value);
    buffer_text(out, text);
    buffer_text(out, "\n");
}

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    AUTO_FREE char *ascii = must(strdup(text));
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    return json_string(ascii);
}
