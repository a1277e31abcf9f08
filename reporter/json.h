/* Writing Jansson values into a report. */
#pragma once

#include "reporter/buffer.h"

#include <jansson.h>

/* Appends the value as one line, and releases it. */
void json_put_line(Buffer *out, json_t *value);

/* null for what is not finite. */
json_t *json_figure(double value);

/* Text that is not UTF-8 has its non-ASCII bytes replaced. */
json_t *json_text(const char *text);
