/* Reads a file or a pipe line by line, in memory that does not grow with its length. */
#pragma once

#include "common/buffer.h"
#include "common/error.h"

/* A reading of 8,192 CPUs takes about 4 MiB. */
enum { LINE_LIMIT = 16 << 20 };

typedef struct {
    off_t offset;
    uint64_t number; /* of the line before it */
} LinePosition;

typedef struct {
    const char *name; /* for messages */
    int fd;
    int spool_fd; /* a copy of what a pipe has brought, to go back in; else -1 */
    bool seekable;
    Buffer buffer;
    size_t start;      /* of the next line in the buffer */
    LinePosition next; /* and in the input */
} Lines;

typedef struct {
    const char *text; /* NULL at the end */
    size_t size;
    bool terminated; /* by a newline */
} Line;

/* "-" is the standard input. To be closed whatever the result. */
bool lines_open(Lines *lines, const char *path, bool may_go_back, Error *error);
void lines_close(Lines *lines);

/* The line is valid until the next call. A signal to stop ends the input. */
bool lines_read(Lines *lines, Line *line, Error *error);

/* To an earlier value of lines->next. Needs `may_go_back`. */
void lines_go_back(Lines *lines, LinePosition position);

/* Puts "FILE:LINE: " before the error's message, for the line last read. Returns false. */
bool lines_blame(const Lines *lines, Error *error);
