#include "reporter/who/processes.h"

#include "common/burner_name.h"
#include "common/clock.h"
#include "common/sys/cgroup.h"
#include "common/sys/tasks.h"

#include <math.h>
#include <stdio.h>

/* Ids that are reused between two scans could make a loop of parents. */
enum { MOST_ANCESTORS = 64 };

struct Seen {
    pid_t id;
    TaskStat stat;
    int64_t ran_ns;
    uint64_t turns;
    int64_t children_named_ns; /* the part of stat.children_ns that has been in a list */
    SeenList threads;
    bool ran; /* since the scan before */
};

typedef struct {
    const WhoRequest *request;
    int64_t since_ns; /* a task that began later has all its time in this interval */
    Usages *usages;
    int64_t most_ns; /* that the CPUs can have given since */
} Scan;

static int by_id(const void *id, const void *seen)
{
    return *(const pid_t *)id - ((const Seen *)seen)->id;
}

static Seen *find(const SeenList *list, pid_t id)
{
    return list->count ? bsearch(&id, list->all, list->count, sizeof(Seen), by_id) : NULL;
}

static void add(const Scan *scan, const Usage *process, const Seen *task, int64_t ns, double count)
{
    if (ns <= 0 || task->stat.cpu >= CPU_LIMIT || !cpus_has(&scan->request->cpus, task->stat.cpu))
        return;
    Usage usage = *process;
    usage.cpu = task->stat.cpu;
    usage.ns = (double)ns;
    usage.count = count;
    usages_add(scan->usages, &usage);
}

/* What a task's counts were at the last scan: its own, zero if it is new, or else the present. */
static Seen start_of(const Scan *scan, const Seen *before, const Seen *now)
{
    if (before && before->stat.started_ns == now->stat.started_ns)
        return *before;
    return now->stat.started_ns + KERNEL_STEP_NS > scan->since_ns ? (Seen){0} : *now;
}

/* Returns the time that it has named. */
static int64_t scan_threads(const Scan *scan, Seen *process, const Usage *usage)
{
    AUTO_FREE char *tasks = text_format("/proc/%d/task", process->id);
    CLEANUP(pids_free) Pids ids = pids_listed(tasks);
    SeenList threads = {must(calloc(ids.count + 1, sizeof(Seen)))};
    int64_t named_ns = 0;
    for (uint32_t i = 0; i < ids.count; i++) {
        AUTO_FREE char *directory = text_format("%s/%d", tasks, ids.ids[i]);
        const Seen *before = find(&process->threads, ids.ids[i]);
        Seen now = before ? *before : (Seen){ids.ids[i]};
        TaskTurns counts;
        if (!task_read_turns(directory, &counts) ||
            ((!before || counts.ran_ns != before->ran_ns) && !task_read_stat(directory, &now.stat)))
            continue;
        now.ran_ns = counts.ran_ns;
        now.turns = counts.turns;
        threads.all[threads.count++] = now;
        Seen start = start_of(scan, before, &now);
        Usage named = *usage;
        named.tid = now.id;
        snprintf(named.thread, sizeof named.thread, "%.15s", now.stat.name);
        add(scan, &named, &now, now.ran_ns - start.ran_ns, (double)(now.turns - start.turns));
        named_ns += now.ran_ns - start.ran_ns;
    }
    free(process->threads.all);
    process->threads = threads;
    return named_ns;
}

static Usage usage_of(const Scan *scan, const Seen *process)
{
    Usage usage = {.kind = WHO_TASK, .pid = process->id, .tid = process->id};
    snprintf(usage.name, sizeof usage.name, "%s", process->stat.name);
    Cgroup group;
    if (scan->request->cgroups && cgroup_of(process->id, &group)) {
        const char *below = group.directory + strlen(group.mount);
        snprintf(usage.cgroup, sizeof usage.cgroup, "%s",
                 who_row(WHO_TASK, 0, *below ? below : "/").name);
    }
    return usage;
}

static bool is_burner(const Seen *process)
{
    return strncmp(process->stat.name, BURNER_PREFIX, strlen(BURNER_PREFIX)) == 0;
}

static void name_process(const Scan *scan, const Seen *start, Seen *now)
{
    Usage usage = usage_of(scan, now);
    int64_t rest_ns = now->ran_ns - start->ran_ns;
    bool alone = now->stat.threads <= 1;
    if (!alone && scan->request->threads)
        rest_ns -= scan_threads(scan, now, &usage);
    else /* What was known of its threads is now behind. */
        now->threads.count = 0;
    if (!is_burner(now))
        add(scan, &usage, now, rest_ns, alone ? (double)(now->turns - start->turns) : NAN);
}

/* One system call shows that a process has not run, and so that nothing else about it is new. */
static bool scan_process(const Scan *scan, Seen *before, Seen *now)
{
    if ((now->ran_ns = task_cpu_ns(now->id)) < 0)
        return false;
    if (before && before->ran_ns == now->ran_ns) {
        *now = *before;
        now->ran = false;
    } else {
        AUTO_FREE char *directory = text_format("/proc/%d", now->id);
        if (!task_read_stat(directory, &now->stat))
            return false;
        TaskTurns counts;
        task_read_turns(directory, &counts);
        now->turns = counts.turns;
        now->children_named_ns = now->stat.children_ns;
        now->ran = true;
        Seen start = start_of(scan, before, now);
        now->children_named_ns = start.children_named_ns;
        now->threads = start.threads;
        name_process(scan, &start, now);
        if (before && before->stat.started_ns != now->stat.started_ns)
            before = NULL;
    }
    if (before)
        before->threads = (SeenList){0};
    return true;
}

/* A process that has gone adds its whole life to the ancestor that waited, though we named most.
 * Returns what of that the ancestor has not gained. */
static int64_t credit_ancestor(const SeenList *before, const SeenList *now, const Seen *gone)
{
    int64_t named_ns = gone->ran_ns + gone->children_named_ns;
    const Seen *link = gone;
    for (int i = 0; link && i < MOST_ANCESTORS; i++, link = find(before, link->stat.parent)) {
        Seen *ancestor = find(now, link->stat.parent);
        if (!ancestor)
            continue;
        int64_t room_ns = ancestor->stat.children_ns + KERNEL_STEP_NS - ancestor->children_named_ns;
        int64_t credit_ns = MAX(MIN(named_ns, room_ns), 0);
        ancestor->children_named_ns += credit_ns;
        return named_ns - credit_ns;
    }
    return named_ns;
}

/* Another process, such as init, may have been the one to wait, or ours may do so only next time.
 */
static void name_children(const Scan *scan, Seen *parent, int64_t *unclaimed_ns)
{
    int64_t ended_ns = parent->stat.children_ns - parent->children_named_ns;
    if (!parent->ran || ended_ns <= 0)
        return;
    parent->children_named_ns += ended_ns;
    int64_t claimed_ns = 2 * ended_ns >= *unclaimed_ns || ended_ns > scan->most_ns
                             ? MIN(ended_ns, *unclaimed_ns)
                             : 0;
    *unclaimed_ns -= claimed_ns;
    Usage usage = usage_of(scan, parent);
    usage.own = scan->request->descendants && parent->id == getpid();
    snprintf(usage.name, sizeof usage.name, "ended children of %.24s", parent->stat.name);
    add(scan, &usage, parent, MIN(ended_ns - claimed_ns, scan->most_ns), NAN);
}

void processes_collect(Processes *processes, const WhoRequest *request, Usages *usages)
{
    int64_t present_ns = clock_ns(CLOCK_BOOTTIME);
    const Scan scan = {request, processes->scanned_ns ? processes->scanned_ns : INT64_MAX, usages,
                       (present_ns - processes->scanned_ns) *
                           (processes->scanned_ns ? cpus_count(&request->cpus) : 0)};
    const SeenList *before = &processes->seen;
    CLEANUP(pids_free) Pids ids = pids_listed("/proc");
    SeenList now = {must(calloc(ids.count + 1, sizeof(Seen)))};
    for (uint32_t i = 0; i < ids.count; i++) {
        now.all[now.count] = (Seen){ids.ids[i]};
        now.count += scan_process(&scan, find(before, ids.ids[i]), &now.all[now.count]);
    }

    int64_t fresh_ns = 0;
    for (uint32_t i = 0; i < before->count; i++)
        if (!find(&now, before->all[i].id))
            fresh_ns += credit_ancestor(before, &now, &before->all[i]);
    int64_t unclaimed_ns = processes->unclaimed_ns + fresh_ns;
    for (uint32_t i = 0; i < now.count; i++)
        name_children(&scan, &now.all[i], &unclaimed_ns);
    processes_close(processes);
    *processes = (Processes){now, MIN(unclaimed_ns, fresh_ns), present_ns};
}

void processes_close(Processes *processes)
{
    for (uint32_t i = 0; i < processes->seen.count; i++)
        free(processes->seen.all[i].threads.all);
    free(processes->seen.all);
}
