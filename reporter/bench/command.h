/* The user's commands: telling two apart, and running one as a shell would. */
#pragma once

#include "config/options.h"

#include <sys/types.h>

typedef struct {
    char **argv[2];
    uint32_t count;
} Commands;

/* With --compare, cuts options->command in two at the separator. */
bool commands_split(const Options *options, Commands *commands, Error *error);

typedef struct {
    pid_t pid;
    int exit_fd;     /* readable once it has ended */
    int status;      /* as a shell gives it */
    double rusage_s; /* user plus system, as `time` gives it */
} Child;

/* On failure, `status` is 126 or 127. */
bool child_start(Child *child, char **argv, Error *error);

/* Whether it has ended. With `block`, waits for that. */
bool child_reap(Child *child, bool block);
