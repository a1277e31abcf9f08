/* Where a report goes: an open descriptor, a file, or a file replaced whole at each reading. */
#pragma once

#include "common/buffer.h"
#include "common/error.h"

#include <sys/stat.h>

typedef enum {
    SINK_STREAM,    /* written at its present end; what is there already stays */
    SINK_OVERWRITE, /* a regular file, which keeps its old contents until there is a result */
    SINK_REPLACE,   /* a regular file that holds the latest result only, and goes at the end */
} SinkKind;

typedef struct {
    Buffer buffer;
    SinkKind kind;
    const char *name; /* for messages */
    char *target;     /* the regular file, links followed */
    int fd;
    struct stat made; /* what sink_close() may remove; st_ino is 0 if there is nothing */
    bool has_result;
    bool keep;        /* SINK_REPLACE took the place of a file that was not dtop's */
    bool reader_left; /* the other end of the pipe has closed, which is no error */
} Sink;

#define SINK_CLOSED ((Sink){.fd = -1})

/*
 * Finds out now whether `path` can be written; NULL means `default_fd`. `file_kind` is what a
 * regular file becomes. To be closed whatever the result.
 */
bool sink_open(Sink *sink, const char *path, int default_fd, SinkKind file_kind, Error *error);

/* Writes the buffer, which holds a result, and empties it. */
bool sink_flush(Sink *sink, Error *error);

/* The same for a heading or a closing line, which alone is no reason to overwrite a file. */
bool sink_flush_frame(Sink *sink, Error *error);

/* Removes a file that we made, if it is empty or would hold stale figures. */
void sink_close(Sink *sink);
