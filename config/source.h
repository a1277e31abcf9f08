/*
 * The text of a libconfig file and of those that it includes, as one text that libconfig can take.
 *
 * libconfig exits the process on some @include targets, and trips over byte-order marks, bare
 * carriage returns and a comment on the last line. This also remembers where each line came from.
 */
#pragma once

#include "common/error.h"

#include <stdio.h>

enum { SOURCE_SIZE_LIMIT = 4 << 20, SOURCE_INCLUDE_LIMIT = 32 };

/* From `first_line` of the result on, lines come from `path`, starting at its `line`. */
typedef struct {
    unsigned first_line, line;
    char *path;
} SourceSpan;

typedef struct {
    char *text;
    size_t size;
    SourceSpan spans[2 * SOURCE_INCLUDE_LIMIT + 1];
    size_t span_count;
    unsigned last_line; /* libconfig puts an unexpected end after it */
} Source;

/* `source` starts zeroed, and is to be freed whatever the result. */
bool source_read(Source *source, const char *path, Error *error);
void source_free(Source *source);

/* The file that a line of the result came from. */
const char *source_path(const Source *source, unsigned line);

/* Puts "FILE:LINE: " before the error's message, for a line of the result. Returns false. */
bool source_blame(const Source *source, unsigned line, Error *error);
