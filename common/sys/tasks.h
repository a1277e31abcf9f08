/* What /proc tells of processes and threads. */
#pragma once

#include "common/base.h"

#include <sys/types.h>

typedef struct {
    char name[48]; /* as the task chose it: any bytes */
    pid_t parent;
    uint32_t cpu; /* where it last ran */
    uint32_t threads;
    int64_t started_ns;  /* on CLOCK_BOOTTIME, in steps of 10 ms */
    int64_t children_ns; /* used by those that it has waited for, in such steps */
} TaskStat;

/* The text of a task's `stat` file. */
bool task_parse_stat(const char *text, TaskStat *stat);

/* The scheduler's counts for a task: time on a CPU, time queued for one, and how often it got one.
 */
typedef struct {
    int64_t ran_ns, waited_ns;
    uint64_t turns;
} TaskTurns;

/* The text of its `schedstat` file. All zero on a kernel built without CONFIG_SCHED_INFO. */
TaskTurns task_parse_turns(const char *text);

/* `directory` is a process's or a thread's. These fail if it has gone, or is hidden from us. */
bool task_read_stat(const char *directory, TaskStat *stat);
bool task_read_turns(const char *directory, TaskTurns *turns);

/* The exact CPU time of all its threads, ended ones included; -1 if it has gone. */
int64_t task_cpu_ns(pid_t pid);

/* Ids in rising order. */
typedef struct {
    pid_t *ids;
    uint32_t count;
} Pids;

/* The numbered entries of /proc, or of a process's `task` directory. */
Pids pids_listed(const char *directory);
/* The children of the calling thread, adopted ones included. */
Pids pids_of_children(void);
bool pids_have(const Pids *pids, pid_t pid);
void pids_free(Pids *pids);
