/* Where a report goes: a standard descriptor, a file, or a file replaced whole each time. */
#pragma once

#include "common/error.h"
#include "reporter/buffer.h"

typedef struct {
    Buffer buffer;
    const char *path; /* or NULL */
    char *replaced;   /* where `path` leads, if it is replaced at each flush */
    int fd;
    bool used;        /* something has been written */
    bool reader_left; /* the other end of the pipe has closed, which is no error */
} Sink;

/* Finds out now whether `path` can be written, but leaves its contents until the first flush. */
bool sink_open(Sink *sink, const char *path, int default_fd, bool replacing, Error *error);

/* Writes the buffer and empties it. */
bool sink_flush(Sink *sink, Error *error);

/* Removes a file that is being replaced, so that no stale figures stay. */
void sink_close(Sink *sink);
