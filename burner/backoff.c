#include "burner/backoff.h"

#include "burner/rescue.h"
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

/* A yield that takes this long may have let another task run. */
#define YIELD_TAKEN_NS (15 * NS_PER_US)
#define YIELD_ENOUGH_NS (5 * NS_PER_MS)

/* How long a sign of contention, or of a wrong count, is acted on. */
#define MEMORY_NS NS_PER_S

#define AUDIT_AFTER_NS (500 * NS_PER_US)
#define AUDIT_SPACING_NS (50 * NS_PER_MS)

enum { HITS_BEFORE_DOZING = 3, FREE_MISSES = 16 };

/* The count is machine-wide, so it can only rule a waiter out. The nap is the test for this CPU. */
static int64_t count_others(const Backoff *backoff)
{
    char text[96];
    uint32_t awake = atomic_load(&backoff->roll->awake);
    ssize_t length = pread(backoff->loadavg_fd, text, sizeof text, 0);
    awake = MIN(awake, atomic_load(&backoff->roll->awake));
    const char *slash = length > 0 ? memchr(text, '/', (size_t)length) : NULL;
    const char *field = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
    return field ? strtoll(field, NULL, 10) - awake : 1;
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
 * Sleeps, and returns how long it then took to get the CPU. However slowly an idle CPU wakes,
 * the scheduler counts no wait there at all; a task that hands the CPU straight back causes some.
 */
static int64_t nap(Backoff *backoff, int64_t length_ns)
{
    Queueing before = read_queueing(backoff);
    for (;; length_ns *= 2) {
        roll_mark(backoff->roll, backoff->index, false);
        /* Timed between the two reads, so that losing the CPU meanwhile shows as a wait. */
        int64_t start_ns = now_ns();
        sleep_ns(length_ns);
        backoff->slept_ns = now_ns() - start_ns;
        roll_mark(backoff->roll, backoff->index, true);
        Queueing after = read_queueing(backoff);
        backoff->turns = after.turns;
        if (after.turns == 0)
            return MAX(backoff->slept_ns - length_ns - SLOWEST_WAKE_NS, 0);
        /* A timer can expire while it is being set. We then never left, and learnt nothing. */
        if (after.turns != before.turns || length_ns > SLOWEST_WAKE_NS)
            return (int64_t)(after.waited_ns - before.waited_ns);
    }
}

void backoff_open(Backoff *backoff, Roll *roll, uint32_t index, uint32_t cpu)
{
    prctl(PR_SET_TIMERSLACK, 1);
    *backoff = (Backoff){.loadavg_fd = open("/proc/loadavg", O_RDONLY),
                         .schedstat_fd = open("/proc/self/schedstat", O_RDONLY),
                         .roll = roll,
                         .index = index,
                         .cpu = cpu,
                         .misses = FREE_MISSES};
}

/*
 * Sleeps until the CPU idles. The first naps are short in case it is free already; the last are
 * long enough for a rescue to lapse.
 */
static void sit_out_rescue(Backoff *backoff)
{
    const int64_t first_ns = 200 * NS_PER_US;
    const int64_t idle_steps = rescue_idle_steps(backoff->cpu);
    int64_t length_ns = first_ns;
    do {
        length_ns = nap(backoff, length_ns) > 0 ? first_ns : MIN(10 * length_ns, NS_PER_S);
    } while (idle_steps >= 0 && count_others(backoff) > 0 &&
             rescue_idle_steps(backoff->cpu) == idle_steps);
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

/* A burner that is stopped or throttled stays on the roll, and so hides one task from the count. */
static bool may_have_waiter(Backoff *backoff, int64_t waited_ns, int64_t present_ns)
{
    backoff->others = count_others(backoff);
    if (backoff->others < 0)
        backoff->doubt_until_ns = present_ns + MEMORY_NS;
    if (backoff->others > 0 || present_ns < backoff->doubt_until_ns)
        return true;
    /* A hidden task that never blocks leaves no sign but our own waits, so check now and then. */
    if (waited_ns < AUDIT_AFTER_NS || present_ns < backoff->next_audit_ns)
        return false;
    backoff->next_audit_ns = present_ns + AUDIT_SPACING_NS;
    return true;
}

/* Since the last call or nap. This tells a yield that was taken from one that was only slow. */
static bool lost_cpu_lately(Backoff *backoff)
{
    uint64_t before = backoff->turns;
    backoff->turns = read_queueing(backoff).turns;
    return backoff->turns != before || before == 0;
}

static Nap probe(Backoff *backoff, uint32_t hits)
{
    int64_t length_ns = nap_length_ns(hits);
    int64_t waited_ns = nap(backoff, length_ns);
    int64_t end_ns = now_ns();
    backoff->misses = waited_ns > 0 ? 0 : MIN(backoff->misses + 1, 1000);
    backoff->next_nap_ns = end_ns + pause_ns(backoff->misses);
    if (waited_ns == 0)
        return (Nap){.idle_ns = backoff->slept_ns,
                     .dozed = length_ns > PROBE_NS || backoff->slept_ns > NS_PER_MS};
    backoff->hits = hits + 1;
    backoff->contested_until_ns = end_ns + MEMORY_NS;
    if (backoff->others <= 0) /* A first hit can be a task that woke during the nap. */
        backoff->doubt_until_ns =
            MAX(backoff->doubt_until_ns, end_ns + (hits ? MEMORY_NS : NS_PER_MS));
    return (Nap){.waited_ns = waited_ns};
}

Nap backoff_make_way(Backoff *backoff, int64_t waited_ns)
{
    uint32_t hits = backoff->hits;
    backoff->hits = 0;
    int64_t start_ns = now_ns();
    sched_yield();
    int64_t yielded_ns = now_ns();
    int64_t yield_ns = yielded_ns - start_ns;
    bool yield_taken = yield_ns > YIELD_TAKEN_NS && lost_cpu_lately(backoff);
    if (yield_taken)
        backoff->contested_until_ns = yielded_ns + MEMORY_NS;
    /* Where a yield is honoured this well, a nap would only win us an earlier turn. */
    if (yield_ns > YIELD_ENOUGH_NS)
        return (Nap){.waited_ns = yield_ns};
    if ((yielded_ns < backoff->next_nap_ns && !yield_taken) ||
        !may_have_waiter(backoff, MAX(waited_ns, yield_ns), yielded_ns))
        return (Nap){0};
    if (!rescue_suspected(waited_ns, yielded_ns, &backoff->long_wait_ns))
        return probe(backoff, hits);
    sit_out_rescue(backoff);
    return (Nap){0};
}

bool backoff_look_out(Backoff *backoff, int64_t present_ns)
{
    sched_yield();
    if (!backoff_contested(backoff, present_ns))
        return false;
    int64_t before = backoff->others;
    backoff->others = count_others(backoff);
    return backoff->others > before;
}

bool backoff_contested(const Backoff *backoff, int64_t present_ns)
{
    return present_ns < backoff->contested_until_ns;
}
