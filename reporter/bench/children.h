/* Our child processes, adopted ones included: starts them, hears of their ends, and reaps them. */
#pragma once

#include "common/error.h"
#include "common/sys/tasks.h"

#include <signal.h>

typedef struct {
    int end_fd;     /* a signalfd, readable when a child may have ended */
    sigset_t mask;  /* the one that we were started with, and that they get */
    Pids unrelated; /* those that are no part of the present run */
} Children;

typedef struct {
    char *const *argv;
    int fds[3];     /* its standard descriptors; -1 for ours */
    bool own_group; /* so that a timeout reaches all its processes */
} Launch;

/* What ended processes have used. Starts zeroed. */
typedef struct {
    double cpu_s;      /* user plus system */
    double peak_bytes; /* of the largest */
} Reaped;

/* To be closed whatever the result. */
bool children_open(Children *children, Error *error);
void children_close(Children *children);

/* All children so far become unrelated. */
void children_begin_run(Children *children);

/* Signals that ask us to stop then go on to it. Returns 0, or an error number. */
int children_start(const Children *children, const Launch *launch, pid_t *pid);

/* Its status as a shell gives it, or -1 while it runs. It stays unreaped, so that its id is ours.
 */
int children_status(const Children *children, pid_t pid);

void children_reap(pid_t pid, Reaped *reaped);

/* All that have ended but `kept`. Unrelated ones do not count in `reaped`. */
void children_reap_others(const Children *children, pid_t kept, Reaped *reaped);

/* One that the present run has left behind, or 0. */
pid_t children_find_orphan(const Children *children);

/* Lists those in `names`. */
void children_name_orphans(const Children *children, Error *names);
