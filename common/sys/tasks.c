#include "common/sys/tasks.h"

#include "common/clock.h"
#include "common/file.h"
#include "common/sys/kernel_file.h"
#include "common/sys/procstat.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

bool task_parse_stat(const char *text, TaskStat *stat)
{
    /* Fields as proc(5) numbers them. */
    enum { PPID = 4, CUTIME = 16, CSTIME = 17, THREADS = 20, STARTTIME = 22, PROCESSOR = 39 };
    const char *open = strchr(text, '(');
    const char *close = strrchr(text, ')');
    if (!open || !close || close < open || strlen(close) < strlen(") S "))
        return false;
    int64_t fields[PROCESSOR + 1];
    const char *at = close + strlen(") S");
    for (int i = PPID; i <= PROCESSOR; i++) {
        char *end = NULL;
        fields[i] = (int64_t)(strtoull(at, &end, 10) % (INT64_MAX / KERNEL_STEP_NS / 2));
        if (end == at)
            return false;
        at = end;
    }
    *stat = (TaskStat){.parent = (pid_t)fields[PPID],
                       .cpu = (uint32_t)fields[PROCESSOR],
                       .threads = (uint32_t)fields[THREADS],
                       .started_ns = fields[STARTTIME] * KERNEL_STEP_NS,
                       .children_ns = (fields[CUTIME] + fields[CSTIME]) * KERNEL_STEP_NS};
    snprintf(stat->name, sizeof stat->name, "%.*s", (int)(close - open - 1), open + 1);
    return true;
}

bool task_read_stat(const char *directory, TaskStat *stat)
{
    char text[1024];
    file_read_value(directory, "stat", text, sizeof text);
    return task_parse_stat(text, stat);
}

TaskTurns task_parse_turns(const char *text)
{
    char *at = NULL;
    int64_t ran_ns = strtoll(text, &at, 10);
    int64_t waited_ns = strtoll(at, &at, 10);
    return (TaskTurns){ran_ns, waited_ns, strtoull(at, NULL, 10)};
}

bool task_read_turns(const char *directory, TaskTurns *turns)
{
    char text[96];
    file_read_value(directory, "schedstat", text, sizeof text);
    *turns = task_parse_turns(text);
    return *text;
}

int64_t task_cpu_ns(pid_t pid)
{
    /* The kernel's MAKE_PROCESS_CPUCLOCK; clock_getcpuclockid() would add a system call. */
    enum { CPUCLOCK_SCHED = 2 };
    struct timespec time;
    if (clock_gettime((clockid_t)(~(uint32_t)pid << 3 | CPUCLOCK_SCHED), &time) != 0)
        return -1;
    return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static int rising(const void *left, const void *right)
{
    return *(const pid_t *)left - *(const pid_t *)right;
}

static void add(Pids *pids, long id)
{
    if (id <= 0)
        return;
    pids->ids = array_grow(pids->ids, pids->count, sizeof *pids->ids);
    pids->ids[pids->count++] = (pid_t)id;
}

static Pids sorted(Pids pids)
{
    if (pids.count)
        qsort(pids.ids, pids.count, sizeof *pids.ids, rising);
    return pids;
}

Pids pids_listed(const char *directory)
{
    Pids pids = {0};
    DIR *entries = opendir(directory);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        add(&pids, strtol(entry->d_name, NULL, 10));
    if (entries)
        closedir(entries);
    return sorted(pids);
}

Pids pids_of_children(void)
{
    Pids pids = {0};
    CLEANUP(kernel_file_close) KernelFile file = kernel_file_open("/proc/thread-self/children");
    file.in_pieces = true;
    kernel_file_read(&file);
    char *at = file.text;
    for (long id; (id = strtol(at, &at, 10)) > 0;)
        add(&pids, id);
    return sorted(pids);
}

bool pids_have(const Pids *pids, pid_t pid)
{
    return pids->count && bsearch(&pid, pids->ids, pids->count, sizeof pid, rising);
}

void pids_free(Pids *pids)
{
    free(pids->ids);
    *pids = (Pids){0};
}
