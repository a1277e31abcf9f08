#include "burner/backoff.h"

#include "common/base.h"
#include "common/clock.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>

#define PROBE_NS (10 * NS_PER_US)
#define LONGEST_DOZE_NS (40 * NS_PER_MS)
#define LONGEST_PAUSE_NS (32 * NS_PER_MS)

/* An idle CPU ends a short nap no later than this. */
#define SLOWEST_WAKE_NS (200 * NS_PER_US)

/* A yield that takes this long has let another task run. */
#define YIELD_TAKEN_NS (15 * NS_PER_US)
#define YIELD_ENOUGH_NS (5 * NS_PER_MS)

enum { HITS_BEFORE_DOZING = 3, FREE_MISSES = 16 };

/* The count is machine-wide, so it can only rule a waiter out. The nap is the test for this CPU. */
static uint32_t count_others(const Backoff *backoff)
{
    char text[96];
    uint32_t awake = atomic_load(&backoff->roll->awake);
    ssize_t length = pread(backoff->loadavg_fd, text, sizeof text, 0);
    awake = MIN(awake, atomic_load(&backoff->roll->awake));
    const char *slash = length > 0 ? memchr(text, '/', (size_t)length) : NULL;
    const char *field = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
    uint32_t runnable = field ? (uint32_t)strtoul(field, NULL, 10) : UINT32_MAX;
    return runnable - MIN(runnable, awake);
}

/* The scheduler's count of how long we have queued for the CPU, and how often we then got it. */
typedef struct {
    uint64_t waited_ns, turns;
} Queueing;

/* All zero on a kernel built without CONFIG_SCHED_INFO. */
static Queueing read_queueing(const Backoff *backoff)
{
    char text[96] = "";
    if (pread(backoff->schedstat_fd, text, sizeof text - 1, 0) <= 0)
        return (Queueing){0};
    char *field = strchrnul(text, ' ');
    uint64_t waited_ns = strtoull(field, &field, 10);
    return (Queueing){waited_ns, strtoull(field, NULL, 10)};
}

/*
 * Sleeps, and tells whether another task had the CPU at the end. However slowly an idle CPU wakes,
 * the scheduler counts no wait there at all; a task that hands the CPU straight back causes some.
 */
static bool nap_finds_waiter(const Backoff *backoff, int64_t length_ns)
{
    Queueing before = read_queueing(backoff);
    for (;; length_ns *= 2) {
        roll_mark(backoff->roll, backoff->index, false);
        int64_t due_ns = now_ns() + length_ns;
        sleep_ns(length_ns);
        roll_mark(backoff->roll, backoff->index, true);
        Queueing after = read_queueing(backoff);
        if (after.turns == 0)
            return now_ns() - due_ns > SLOWEST_WAKE_NS;
        /* A timer can expire while it is being set. We then never left, and learnt nothing. */
        if (after.turns != before.turns || length_ns > SLOWEST_WAKE_NS)
            return after.waited_ns > before.waited_ns;
    }
}

void backoff_open(Backoff *backoff, Roll *roll, uint32_t index)
{
    prctl(PR_SET_TIMERSLACK, 1);
    *backoff = (Backoff){.loadavg_fd = open("/proc/loadavg", O_RDONLY),
                         .schedstat_fd = open("/proc/self/schedstat", O_RDONLY),
                         .roll = roll,
                         .index = index,
                         .misses = FREE_MISSES};
}

/* Each turn that the scheduler gives us costs a task that never blocks, so ask for ever fewer. */
static int64_t nap_length_ns(uint32_t hits)
{
    if (hits < HITS_BEFORE_DOZING)
        return PROBE_NS;
    return MIN((int64_t)(hits - HITS_BEFORE_DOZING + 1) * 100 * NS_PER_US, LONGEST_DOZE_NS);
}

/* While the other tasks are on other CPUs, naps find nobody and only blind us: take fewer. */
static int64_t pause_ns(uint32_t misses)
{
    if (misses < FREE_MISSES)
        return 0;
    return MIN((int64_t)(misses - FREE_MISSES + 1) * NS_PER_MS, LONGEST_PAUSE_NS);
}

static void note_waiter(Backoff *backoff)
{
    backoff->misses = 0;
    backoff->next_nap_ns = 0;
}

Nap backoff_make_way(Backoff *backoff)
{
    uint32_t hits = backoff->hits;
    backoff->hits = 0;
    int64_t start_ns = now_ns();
    sched_yield();
    int64_t yielded_ns = now_ns();
    if (yielded_ns - start_ns > YIELD_TAKEN_NS)
        note_waiter(backoff);
    /* Where a yield is honoured this well, a nap would only win us an earlier turn. */
    if (yielded_ns - start_ns > YIELD_ENOUGH_NS)
        return (Nap){.found_waiter = true};
    if (yielded_ns < backoff->next_nap_ns)
        return (Nap){0};
    backoff->others = count_others(backoff);
    if (backoff->others == 0)
        return (Nap){0};
    if (nap_finds_waiter(backoff, nap_length_ns(hits))) {
        backoff->hits = hits + 1;
        note_waiter(backoff);
        return (Nap){.found_waiter = true};
    }
    int64_t end_ns = now_ns();
    backoff->misses = MIN(backoff->misses + 1, 1000);
    backoff->next_nap_ns = end_ns + pause_ns(backoff->misses);
    return (Nap){.idle_ns = end_ns - yielded_ns};
}

bool backoff_look_out(Backoff *backoff)
{
    sched_yield();
    if (!backoff_contested(backoff))
        return false;
    uint32_t before = backoff->others;
    backoff->others = count_others(backoff);
    return backoff->others > before;
}

bool backoff_contested(const Backoff *backoff)
{
    return backoff->misses < FREE_MISSES;
}
