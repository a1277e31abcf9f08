#include "burner/backoff.h"

#include "common/base.h"
#include "common/clock.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define PROBE_NS (10 * NS_PER_US)
#define LONGEST_DOZE_NS (40 * NS_PER_MS)
#define LONGEST_PAUSE_NS (32 * NS_PER_MS)

/* No CPU takes this long to wake from a deep sleep state. */
#define SURELY_BUSY_NS (500 * NS_PER_US)

/* A yield that takes this long has let another task run. */
#define YIELD_TAKEN_NS (15 * NS_PER_US)
#define YIELD_ENOUGH_NS (5 * NS_PER_MS)

enum { HITS_BEFORE_DOZING = 3, MARGINAL_PROBES = 3, FREE_MISSES = 16 };

/* The count is machine-wide, so it can only rule a waiter out. The nap is the test for this CPU. */
static bool others_runnable(const Backoff *backoff)
{
    char text[96];
    uint32_t awake = atomic_load(&backoff->roll->awake);
    ssize_t length = pread(backoff->loadavg_fd, text, sizeof text, 0);
    awake = MIN(awake, atomic_load(&backoff->roll->awake));
    const char *slash = length > 0 ? memchr(text, '/', (size_t)length) : NULL;
    const char *field = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
    return !field || strtoul(field, NULL, 10) > awake;
}

/* Returns how much longer than asked it took to get the CPU back. */
static int64_t nap(const Backoff *backoff, int64_t length_ns)
{
    roll_mark(backoff->roll, backoff->index, false);
    int64_t start_ns = now_ns();
    sleep_ns(length_ns);
    int64_t late_ns = now_ns() - start_ns - length_ns;
    roll_mark(backoff->roll, backoff->index, true);
    return MAX(late_ns, 0);
}

static long count_sleeps(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* A timer can expire while it is being set. We then never leave the CPU, and learn nothing. */
static int64_t probe_lateness_ns(Backoff *backoff)
{
    long sleeps = count_sleeps();
    for (int64_t length_ns = PROBE_NS;; length_ns *= 2) {
        int64_t late_ns = nap(backoff, length_ns);
        if (count_sleeps() == sleeps && length_ns < SURELY_BUSY_NS)
            continue;
        backoff->quickest_ns = MIN(backoff->quickest_ns, MAX(late_ns, 2 * NS_PER_US));
        return late_ns;
    }
}

void backoff_open(Backoff *backoff, Roll *roll, uint32_t index)
{
    prctl(PR_SET_TIMERSLACK, 1);
    *backoff = (Backoff){.loadavg_fd = open("/proc/loadavg", O_RDONLY),
                         .roll = roll,
                         .index = index,
                         .quickest_ns = 50 * NS_PER_US,
                         .misses = FREE_MISSES};
    /* Learn how fast a free CPU wakes us, while it probably is free. */
    for (int probe = 0; probe < MARGINAL_PROBES; probe++)
        probe_lateness_ns(backoff);
}

static bool find_waiter(Backoff *backoff)
{
    /* Each turn that the scheduler gives us costs a task that never blocks, so ask for fewer. */
    int64_t doze_ns = ((int64_t)backoff->hits - HITS_BEFORE_DOZING + 1) * 100 * NS_PER_US;
    if (doze_ns > 0 && nap(backoff, MIN(doze_ns, LONGEST_DOZE_NS)) > SURELY_BUSY_NS)
        return true;
    /* A task that soon yields back makes us only a little late. So do cold caches, but once. */
    for (int probe = 0; probe < MARGINAL_PROBES; probe++) {
        int64_t late_ns = probe_lateness_ns(backoff);

        if (late_ns <= 2 * backoff->quickest_ns + 3 * NS_PER_US)
            return false;
        if (backoff->hits > 0 || late_ns > 2 * backoff->quickest_ns + 50 * NS_PER_US)
            break;
    }
    return true;
}

/* While the other tasks are on other CPUs, naps find nobody and only blind us: take fewer. */
static int64_t pause_ns(uint32_t misses)
{
    if (misses < FREE_MISSES)
        return 0;
    return MIN((int64_t)(misses - FREE_MISSES + 1) * NS_PER_MS, LONGEST_PAUSE_NS);
}

Nap backoff_make_way(Backoff *backoff)
{
    int64_t start_ns = now_ns();
    sched_yield();
    int64_t yielded_ns = now_ns();
    /* Where a yield is honoured this well, a nap would only win us an earlier turn. */
    if (yielded_ns - start_ns > YIELD_ENOUGH_NS) {
        backoff->hits = 0;
        return (Nap){.found_waiter = true};
    }
    bool yield_taken = yielded_ns - start_ns > YIELD_TAKEN_NS;
    if ((yielded_ns < backoff->next_nap_ns && !yield_taken) || !others_runnable(backoff)) {
        backoff->hits = 0;
        return (Nap){0};
    }
    if (find_waiter(backoff) || (yield_taken && backoff_contested(backoff))) {
        backoff->hits++;
        backoff->misses = 0;
        backoff->next_nap_ns = 0;
        return (Nap){.found_waiter = true};
    }
    int64_t end_ns = now_ns();
    backoff->hits = 0;
    backoff->misses = MIN(backoff->misses + 1, 1000);
    backoff->next_nap_ns = end_ns + pause_ns(backoff->misses);
    return (Nap){.idle_ns = end_ns - yielded_ns};
}

bool backoff_contested(const Backoff *backoff)
{
    return backoff->misses < FREE_MISSES;
}
