/*
 * Gives every run the same standard input. A file is rewound. What comes from a pipe is kept in a
 * nameless file as runs ask for it, and fed to each through a pipe of its own; so dtop never waits
 * for a pipe that the command does not read.
 */
#pragma once

#include "common/error.h"
#include "reporter/source/pacer.h"

typedef struct {
    int fd;       /* the source; -1 leaves our own standard input to the command */
    off_t start;  /* of a file; -1 if the source cannot be rewound */
    int spool_fd; /* for a pipe, else -1 */
    off_t spooled;
    bool ended;
    bool untouched; /* no run has read the pipe, so each is only lent a copy of its start */
    ssize_t lent;

    int run_fd, feed_fd; /* the two ends of the present run's pipe, or -1 */
    off_t fed;
} Input;

#define INPUT_CLOSED ((Input){-1, -1, -1, .run_fd = -1, .feed_fd = -1})

/* `path` is NULL for our standard input. To be closed whatever the result. */
bool input_open(Input *input, const char *path, bool repeats, Error *error);
void input_close(Input *input);

/* Before a run. *fd is to be its standard input, unless that is -1. */
bool input_begin(Input *input, int *fd, Error *error);
/* While it runs: feeds it what can be had now, and adds what to wait for. */
bool input_feed(Input *input, Wake *wake, Error *error);
void input_end(Input *input);
