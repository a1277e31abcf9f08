#include "burner/loop/scheduler.h"

#include "burner/policy/backoff.h"
#include "common/sys/kernel_file.h"
#include "common/sys/procstat.h"
#include "common/sys/tasks.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>

/* A read of /proc/loadavg visits every run queue. With more CPUs it is dear, and seldom says 0. */
enum { MOST_CPUS_TO_COUNT = 16 };

Scheduler scheduler_open(SegmentData *data, uint32_t slot_count, uint32_t index, uint32_t cpu)
{
    prctl(PR_SET_TIMERSLACK, 1);
    CpuSet listed = kernel_file_is_made_up("/proc/loadavg") ? (CpuSet){0} : cpus_listed("online");
    long online = cpus_count(&listed) ? cpus_count(&listed) : CPU_LIMIT;
    return (Scheduler){.data = data,
                       .slot = &data->slots[index],
                       .cpu = cpu,
                       .slot_count = slot_count,
                       .cpus_online = online,
                       .loadavg_fd =
                           online <= MOST_CPUS_TO_COUNT ? open("/proc/loadavg", O_RDONLY) : -1,
                       .schedstat_fd = open("/proc/self/schedstat", O_RDONLY),
                       .switches = -1};
}

bool scheduler_is_real_time(void)
{
    struct utsname system;
    uname(&system);
    return strstr(system.version, "PREEMPT_RT");
}

static long count_switches(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

bool scheduler_yield(Scheduler *scheduler, bool switched)
{
    long before = switched || scheduler->switches < 0 ? count_switches() : scheduler->switches;
    sched_yield();
    scheduler->switches = count_switches();
    return scheduler->switches != before;
}

/* One that is stopped or throttled is not runnable, so only a fresh heartbeat counts. */
static int64_t count_running_burners(const Scheduler *scheduler, int64_t present_ns)
{
    const Slot *slots = scheduler->data->slots;
    int64_t count = 0;
    for (const Slot *slot = slots; slot < slots + scheduler->slot_count; slot++)
        count += slot == scheduler->slot ||
                 (!counter_get(&slot->asleep) &&
                  present_ns - (int64_t)counter_get(&slot->heartbeat_ns) < 2 * SPIN_NS);
    return count;
}

Runnable scheduler_count(const Scheduler *scheduler, int64_t present_ns)
{
    if (scheduler->loadavg_fd < 0)
        return (Runnable){1};
    char text[96];
    int64_t burners = count_running_burners(scheduler, present_ns);
    ssize_t length = pread(scheduler->loadavg_fd, text, sizeof text, 0);
    burners = MIN(burners, count_running_burners(scheduler, present_ns));
    const char *slash = length > 0 ? memchr(text, '/', (size_t)length) : NULL;
    const char *field = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
    int64_t others = field ? strtoll(field, NULL, 10) - burners : 1;
    return (Runnable){others, burners > 1 && others > scheduler->cpus_online - (burners - 1)};
}

static TaskTurns read_turns(const Scheduler *scheduler)
{
    char text[96] = "";
    bool known = pread(scheduler->schedstat_fd, text, sizeof text - 1, 0) > 0;
    return known ? task_parse_turns(text) : (TaskTurns){0};
}

Sleep scheduler_sleep(Scheduler *scheduler, int64_t length_ns)
{
    scheduler->switches = -1;
    TaskTurns before = read_turns(scheduler);
    for (;; length_ns *= 2) {
        counter_set(&scheduler->slot->asleep, true);
        /* Timed between the two reads, so that losing the CPU meanwhile shows as a wait. */
        int64_t start_ns = now_ns();
        sleep_ns(length_ns);
        int64_t slept_ns = now_ns() - start_ns;
        counter_set(&scheduler->slot->asleep, false);
        TaskTurns after = read_turns(scheduler);
        if (after.turns == 0) /* Then only a late return tells of a wait. */
            return (Sleep){slept_ns, MAX(slept_ns - length_ns - SLOWEST_WAKE_NS, 0)};
        /* A timer can expire while it is being set. We then never left, and learnt nothing. */
        if (after.turns != before.turns || length_ns > SLOWEST_WAKE_NS)
            return (Sleep){slept_ns, after.waited_ns - before.waited_ns};
    }
}

/* -1 if the CPU is not listed. */
static int64_t read_idle_ns(KernelFile *stat, uint32_t cpu)
{
    const char *cursor = kernel_file_read(stat) ? stat->text : "";
    CpuTimes times = procstat_parse(&cursor, cpu);
    return times.listed ? times.ns[KERNEL_IDLE] : -1;
}

/*
 * While the fair server owes us time we preempt at every wake-up, so a sleep finds no waiter and
 * only the idle count shows one. The first sleeps are short in case the CPU is free already; the
 * last are long enough for the debt to lapse.
 */
void scheduler_await_idle(Scheduler *scheduler)
{
    CLEANUP(kernel_file_close) KernelFile stat = kernel_file_open_genuine(PROCSTAT_PATH);
    const int64_t idle_ns = read_idle_ns(&stat, scheduler->cpu);
    int64_t length_ns = SLOWEST_WAKE_NS;
    do {
        bool waited = scheduler_sleep(scheduler, length_ns).waited_ns > SLOWEST_WAKE_NS;
        length_ns = waited ? SLOWEST_WAKE_NS : MIN(10 * length_ns, NS_PER_S);
    } while (idle_ns >= 0 && scheduler_count(scheduler, now_ns()).others > 0 &&
             read_idle_ns(&stat, scheduler->cpu) == idle_ns);
}
