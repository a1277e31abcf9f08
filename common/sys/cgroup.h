/* Facts about the cgroup trees, v1 or v2. Nothing here writes. */
#pragma once

#include "common/base.h"

#include <limits.h>
#include <sys/types.h>

typedef struct {
    int version;              /* 1 or 2 */
    char mount[PATH_MAX];     /* the top of the tree as we see it */
    char directory[PATH_MAX]; /* the process's own group, at or below `mount` */
} Cgroup;

/* Reads the given forms of /proc/PID/mountinfo and /proc/PID/cgroup. False if there is no tree. */
bool cgroup_locate(const char *controller, const char *mountinfo_path, const char *membership_path,
                   Cgroup *group);

/* In the tree of the cpu controller. */
bool cgroup_of(pid_t pid, Cgroup *group);

/* Cuts the last name off a group's directory. False if what is left is no cgroup. */
bool cgroup_ascend(char *directory);

bool cgroup_exists(const char *directory);

/* Whether the group is the machine's root, and not just the top of a container's view. */
bool cgroup_is_root(const char *directory);

/* The group's own CPU quota, in CPUs; infinite if it has none. */
double cgroup_quota_cpus(const char *directory);

/* Whether a CPU quota or a cpuset binds the group, by its own setting or an ancestor's. */
bool cgroup_is_limited(const Cgroup *group);

/* Whether the group is, or lies in, a group with idle priority just below the machine's root. */
bool cgroup_is_idle(const Cgroup *group);

/* Whether the scheduler has the group's tasks in its root group, the only place for autogroups. */
bool cgroup_schedules_at_root(const Cgroup *group);

/* The v1 file with all tasks' run time on each CPU, newly allocated; NULL if we cannot see one. */
char *cgroup_run_times_path(void);
