#include "common/sys/quota.h"

#include "common/burner_name.h"
#include "common/file.h"
#include "common/sys/cgroup.h"
#include "common/sys/cpus.h"

#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

static bool is_dtop_or_gone(long pid)
{
    static const char *const names[] = {"dtop", "dtop-report", "dtop-launch", (BURNER_PREFIX "*")};
    AUTO_FREE char *directory = text_format("/proc/%ld", pid);
    char name[32];
    file_read_value(directory, "comm", name, sizeof name);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fnmatch(names[i], name, 0) == 0)
            return true;
    /* One that has just ended needs no quota. A pid of another namespace is listed as 0. */
    return pid > 0 && getpgid((pid_t)pid) < 0 && errno == ESRCH;
}

/* Ends the walk at the first group that has a process which is not dtop's. */
static int find_stranger(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    FILE *stream =
        kind == FTW_F && strcmp(path + place->base, "cgroup.procs") == 0 ? fopen(path, "re") : NULL;
    bool found = false;
    for (char line[32]; stream && !found && fgets(line, sizeof line, stream);)
        found = !is_dtop_or_gone(strtol(line, NULL, 10));
    if (stream)
        fclose(stream);
    return found;
}

Quota quota_of(const char *cgroup_directory)
{
    AUTO_FREE char *directory = must(strdup(cgroup_directory));
    AUTO_FREE char *outermost = NULL;
    CpuSet present = cpus_listed("present"); /* lxcfs makes up "online" */
    double cpus = cpus_count(&present) ? cpus_count(&present) : CPU_LIMIT;
    for (bool more = cgroup_exists(directory); more; more = cgroup_ascend(directory))
        if (cgroup_quota_cpus(directory) < cpus) {
            free(outermost);
            outermost = must(strdup(directory));
        }
    if (!outermost)
        return QUOTA_NONE;
    return nftw(outermost, find_stranger, 8, FTW_PHYS) == 0 ? QUOTA_OWN : QUOTA_SHARED;
}
