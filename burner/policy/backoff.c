#include "burner/policy/backoff.h"

#include "common/base.h"

/* Just long enough to leave the run queue. */
#define PROBE_NS (10 * NS_PER_US)

/* Each turn that we ask for costs a task that never blocks. Sleeps grow in steps to a limit. */
#define SLEEP_GROWTH_NS (100 * NS_PER_US)
#define LONGEST_SLEEP_NS (40 * NS_PER_MS)

/* Where a yield is honoured this long, a sleep would only win us an earlier turn. */
#define YIELD_ENOUGH_NS (5 * NS_PER_MS)

/* A task woken from another CPU sends no interrupt unless it preempts. For this long after a task
 * has run, we yield after every spin. */
#define WATCH_NS (20 * NS_PER_MS)

/* For this long after a workload has waited for us, every interrupt may have brought another. */
#define CONTESTED_NS NS_PER_S

/* Since Linux 6.12, the fair server gives tasks that real-time ones starve the last 50 ms of each
 * second. It is punctual to a few ticks. */
#define FAIR_SERVER_WAIT_NS (950 * NS_PER_MS)
#define FAIR_SERVER_JITTER_NS (15 * NS_PER_MS)

/* A task can wake during any probe by chance; this many hits in a row are no chance. */
enum { HITS_BEFORE_GROWTH = 3 };

/* After this many misses the runnable tasks are on other CPUs, and probes only blind us. Pauses
 * between them then grow by 1 ms each, up to LONGEST_SLEEP_NS, unless more tasks turn up. */
enum { FREE_MISSES = 16 };

static bool contested(const Backoff *backoff, int64_t now_ns)
{
    return !backoff->always_preempted && now_ns < backoff->contested_until_ns;
}

static void note_wait(Backoff *backoff, Outcome outcome)
{
    backoff->event = EVENT_SWITCH;
    backoff->waited_ns = MAX(backoff->waited_ns, outcome.waited_ns);
    backoff->task_ran_at_ns = outcome.now_ns;
}

/* One waiter now and then is housekeeping. Two, with only a short spin between, are a workload. */
static void note_waiter(Backoff *backoff, Outcome outcome)
{
    note_wait(backoff, outcome);
    if (!backoff->made_way) {
        if (backoff->yielded_at_ns - backoff->made_way_at_ns < WATCH_NS)
            backoff->contested_until_ns = outcome.now_ns + CONTESTED_NS;
        int64_t left_at_ns = outcome.now_ns - outcome.waited_ns;
        retreat_add_debt(&backoff->retreat, MIN(left_at_ns - backoff->free_at_ns, SPIN_NS),
                         left_at_ns);
    }
    backoff->made_way = true;
    backoff->made_way_at_ns = outcome.now_ns;
}

static Step after_spin(Backoff *backoff, Outcome outcome)
{
    if (backoff->event < EVENT_INTERRUPT && outcome.event >= EVENT_INTERRUPT)
        backoff->free_at_ns = outcome.now_ns;
    backoff->event = MAX(backoff->event, outcome.event);
    if (outcome.event == EVENT_INTERRUPT) {
        if (outcome.now_ns - backoff->interrupted_at_ns < SPIN_NS)
            backoff->storm_at_ns = outcome.now_ns;
        backoff->interrupted_at_ns = outcome.now_ns;
    }
    if (outcome.event == EVENT_SWITCH)
        note_wait(backoff, outcome);
    bool due = outcome.now_ns - backoff->yielded_at_ns >= SPIN_NS;
    if (backoff->event != EVENT_NONE)
        return due || contested(backoff, outcome.now_ns) ? STEP_YIELD : STEP_SPIN;
    bool watching =
        !backoff->always_preempted && outcome.now_ns - backoff->task_ran_at_ns < WATCH_NS;
    return due && watching ? STEP_YIELD : STEP_SPIN;
}

/* A yield reaches only the tasks of our own group for certain. Might one of another be waiting? */
static Step after_yield(Backoff *backoff, Outcome outcome)
{
    backoff->yielded_at_ns = outcome.now_ns;
    if (outcome.waited_ns > 0)
        note_waiter(backoff, outcome);
    if (outcome.waited_ns > YIELD_ENOUGH_NS) {
        backoff->waited_ns = outcome.waited_ns;
        backoff->hits = 0;
        return STEP_YIELD;
    }
    /* A task that has just been forked preempts nobody, so we may have been picked before it. */
    if (outcome.waited_ns > 0 && backoff->always_preempted &&
        backoff->waited_ns < SHORTEST_SLICE_NS)
        return STEP_YIELD;
    bool suspect = backoff->always_preempted
                       ? backoff->waited_ns >= SHORTEST_SLICE_NS
                       : backoff->event >= EVENT_INTERRUPT || contested(backoff, outcome.now_ns);
    return suspect ? STEP_COUNT_RUNNABLE : STEP_SPIN;
}

/* An ordinary task can run just as long, so ask for the exact length, or for the exact period. */
static bool fair_server_ran_us(Backoff *backoff, int64_t now_ns)
{
    int64_t off_ns = llabs(backoff->waited_ns - FAIR_SERVER_WAIT_NS);
    if (off_ns > NS_PER_S - FAIR_SERVER_WAIT_NS)
        return false;
    bool in_step = llabs(now_ns - backoff->starved_at_ns - NS_PER_S) < FAIR_SERVER_JITTER_NS;
    backoff->starved_at_ns = now_ns;
    return in_step || off_ns < FAIR_SERVER_JITTER_NS;
}

/* The count is machine-wide, so it can only rule a waiter out. A sleep is the test for this CPU. */
static Step after_count(Backoff *backoff, Outcome outcome)
{
    bool rose = outcome.others > backoff->others;
    backoff->others = outcome.others;
    /* The load balancer moves no task to a CPU whose burner is in a group of ordinary weight. */
    if (outcome.stacked)
        retreat_add_debt(&backoff->retreat, MIN(backoff->waited_ns, SHORTEST_SLICE_NS),
                         outcome.now_ns);
    bool paused = !backoff->made_way && outcome.now_ns < backoff->paused_until_ns &&
                  outcome.others <= backoff->others_elsewhere;
    if (outcome.others <= 0 || paused || (backoff->event <= EVENT_TICK && !rose))
        return STEP_SPIN;
    if (fair_server_ran_us(backoff, outcome.now_ns))
        return STEP_AWAIT_IDLE;
    int64_t growth_ns = ((int64_t)backoff->hits - HITS_BEFORE_GROWTH + 1) * SLEEP_GROWTH_NS;
    backoff->sleep_ns = MIN(MAX(growth_ns, PROBE_NS), LONGEST_SLEEP_NS);
    return STEP_SLEEP;
}

/*
 * However slowly an idle CPU wakes, the scheduler counts no wait there, while even a task that
 * hands the CPU straight back causes some. But so do softirqs in a storm, and ktimers on
 * PREEMPT_RT.
 */
bool backoff_found_waiter(const Backoff *backoff, int64_t waited_ns, int64_t now_ns)
{
    bool noisy = backoff->wakes_by_thread || now_ns - backoff->storm_at_ns < WATCH_NS;
    return waited_ns > (noisy ? SLOWEST_WAKE_NS : 0);
}

static Step after_sleep(Backoff *backoff, Outcome outcome)
{
    if (!backoff_found_waiter(backoff, outcome.waited_ns, outcome.now_ns)) {
        backoff->misses += backoff->misses < UINT32_MAX;
        backoff->others_elsewhere = MAX(backoff->others_elsewhere, backoff->others);
        int64_t pause_ns = ((int64_t)backoff->misses - FREE_MISSES + 1) * NS_PER_MS;
        backoff->paused_until_ns = outcome.now_ns + MIN(pause_ns, LONGEST_SLEEP_NS);
        return STEP_SPIN;
    }
    backoff->hits += backoff->hits < UINT32_MAX;
    backoff->misses = 0;
    backoff->others_elsewhere = 0;
    /* Turns this short were not ended by preemption, so each is a new task that found us here. We
     * cannot see since when it waited, and soak nothing meanwhile, so each counts as a whole spin.
     */
    if (MAX(backoff->waited_ns, outcome.waited_ns) < SHORTEST_SLICE_NS)
        backoff->made_way = false;
    backoff->waited_ns = 0;
    note_waiter(backoff, outcome);
    return STEP_YIELD;
}

Step backoff_next(Backoff *backoff, Outcome outcome)
{
    Step last = backoff->step;
    backoff->step = last == STEP_SPIN             ? after_spin(backoff, outcome)
                    : last == STEP_YIELD          ? after_yield(backoff, outcome)
                    : last == STEP_COUNT_RUNNABLE ? after_count(backoff, outcome)
                    : last == STEP_SLEEP          ? after_sleep(backoff, outcome)
                                                  : STEP_SPIN;
    if (last == STEP_RETREAT)
        backoff->retreat.returned_at_ns = outcome.now_ns;
    if ((retreat_due(&backoff->retreat) && !backoff->always_preempted) || outcome.retreat_ns > 0) {
        backoff->sleep_ns = retreat_begin(&backoff->retreat, outcome.now_ns, outcome.retreat_ns);
        backoff->step = STEP_RETREAT;
    }
    if (last != STEP_SPIN && backoff->step == STEP_SPIN) {
        backoff->event = EVENT_NONE;
        backoff->waited_ns = 0;
        backoff->hits = 0;
        backoff->made_way = false;
        backoff->free_at_ns = outcome.now_ns;
    }
    return backoff->step;
}
