/* The JSON of a reading, which -o json and recordings share. */
#pragma once

#include "common/buffer.h"
#include "reporter/model/run.h"

typedef enum {
    JSON_PLAIN,
    JSON_WITH_GAP_PERCENTILES,
    JSON_FOR_REPLAY, /* with all that any other format needs */
} JsonDetail;

/* One line. */
void json_reading(Buffer *out, const char *type, const Reading *reading, JsonDetail detail);

/* The line that describes a run. */
void json_run(Buffer *out, const Run *run);
