#include "burner/loop/burn.h"

#include "burner/loop/cycles.h"
#include "burner/loop/detectors.h"
#include "burner/loop/scheduler.h"
#include "burner/loop/spin.h"
#include "burner/policy/backoff.h"
#include "common/segment/gaps.h"
#include "common/segment/spikes.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

/* The thread's tick-sampled time: the kernel's CPUCLOCK_VIRT and _PROF, which libc omits. */
#define CLOCK_THREAD_TICKED_USER ((clockid_t)-3)
#define CLOCK_THREAD_TICKED_ALL ((clockid_t)-4)

typedef struct {
    SegmentData *data;
    Slot *slot;
    uint32_t cpu;
    Spinner spinner;
    Detectors detectors;
    Scheduler scheduler;
    Account account;
    Backoff backoff;
    int64_t wall_ns;      /* all the time accounted for */
    int64_t offset_ns;    /* from that to the kernel's clock */
    Instant synced;       /* when the offset was taken */
    int64_t lost_ns;      /* since the last spin */
    GapEvidence evidence; /* of who had that */
    uint32_t peak_depth;
} Burner;

void burn_set_parked(SegmentData *data, uint32_t reasons)
{
    if ((atomic_load(&data->parked) ^ reasons) & PARKED_FOR_QUOTA)
        atomic_fetch_add(&data->quota_parkings, 1);
    atomic_store(&data->parked, reasons);
    syscall(SYS_futex, &data->parked, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static bool on_own_cpu(const Burner *burner)
{
    return sched_getcpu() == (int)burner->cpu;
}

static bool parked(const Burner *burner)
{
    return atomic_load_explicit(&burner->data->parked, memory_order_relaxed);
}

static int64_t present_ns(const Burner *burner)
{
    return burner->wall_ns + burner->offset_ns;
}

/* The counter can jump, either way, over a suspend or a move. The kernel's clock does not. */
static int64_t pass(Burner *burner, uint64_t cycles)
{
    int64_t length_ns = rate_to_ns(&burner->spinner.rate, cycles);
    if (length_ns > LONG_GAP_NS) {
        int64_t most_ns = now_ns() - present_ns(burner);
        length_ns = MAX(MIN(length_ns, most_ns), 0);
    }
    burner->wall_ns += length_ns;
    return length_ns;
}

/* The time since the last spin or lap. */
static int64_t lap(Burner *burner)
{
    uint64_t before = burner->spinner.last_cycles;
    burner->spinner.last_cycles = cycles_read();
    return pass(burner, burner->spinner.last_cycles - before);
}

static void charge(Burner *burner, Overhead kind, int64_t took_ns)
{
    burner->lost_ns += account_overhead(&burner->account, kind, took_ns);
}

/* `wall_ns` is left to the caller. The exact clock comes last, to be nearest to it. */
static Clocks read_clocks(void)
{
    Clocks clocks = {.ticked_user_ns = clock_ns(CLOCK_THREAD_TICKED_USER)};
    clocks.ticked_all_ns = clock_ns(CLOCK_THREAD_TICKED_ALL);
    clocks.cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    return clocks;
}

/* Measures a step again, and takes the kernel's time. */
static void sync_clocks(Burner *burner)
{
    spin_prepare(&burner->spinner);
    burner->synced = cycles_instant();
    int64_t since_lap_ns =
        rate_to_ns(&burner->spinner.rate, burner->synced.cycles - burner->spinner.last_cycles);
    burner->offset_ns = burner->synced.ns - burner->wall_ns - MIN(since_lap_ns, NS_PER_S);
    uint32_t yielding = atomic_load(&burner->data->yielding);
    burner->backoff.always_preempted =
        yielding == YIELD_IDLE_CGROUP || yielding == YIELD_IDLE_SLICE;
}

/* Begins measuring, with nothing counted for the time before. */
static void restart(Burner *burner)
{
    burner->spinner.last_cycles = cycles_read();
    sync_clocks(burner);
    Clocks clocks = read_clocks();
    lap(burner);
    clocks.wall_ns = burner->wall_ns;
    account_restart(&burner->account, clocks);
    burner->backoff.step = STEP_SPIN;
    detectors_arm(&burner->detectors);
    burner->lost_ns = 0;
}

/* Hotplug and cpusets move a pinned task without telling it. */
static void return_to_cpu(Burner *burner)
{
    Counter *displacements = &burner->slot->displacements;
    counter_set(displacements, counter_get(displacements) | 1);
    while (!cpus_pin(0, burner->cpu) || !on_own_cpu(burner))
        sleep_ns(100 * NS_PER_MS);
    counter_add(displacements, 1);
    restart(burner);
}

static void park(Burner *burner)
{
    for (uint32_t reasons; (reasons = atomic_load(&burner->data->parked));)
        syscall(SYS_futex, &burner->data->parked, FUTEX_WAIT, reasons, NULL, NULL, 0);
    restart(burner);
}

/* True if it ran, and found that the only interrupt since the last was the tick. */
static bool audit_if_due(Burner *burner)
{
    if (!account_audit_due(&burner->account, burner->wall_ns))
        return false;
    if (present_ns(burner) - burner->synced.ns > NS_PER_S) {
        rate_follow(&burner->spinner.rate, burner->synced, cycles_instant());
        sync_clocks(burner);
    }
    Clocks clocks = read_clocks();
    charge(burner, OVERHEAD_AUDIT, lap(burner));
    clocks.wall_ns = burner->wall_ns;
    return account_audit(&burner->account, clocks);
}

static Outcome take_spin(Burner *burner)
{
    Spin spun = spin(&burner->spinner, burner->slot);
    Gap gap = {0, detected_interrupt(), detected_switch(&burner->detectors)};
    burner->wall_ns += spun.soaked_ns;
    Outcome outcome = {0};
    if (spun.gap_cycles) {
        detectors_arm(&burner->detectors);
        burner->lost_ns = gap.length_ns = pass(burner, spun.gap_cycles);
        outcome.event = account_gap(&burner->account, gap);
        outcome.waited_ns = gap.length_ns;
        burner->evidence = outcome.event == EVENT_NONE ? GAP_QUIET : GAP_INTERRUPTED;
    } else if (gap.interrupted) { /* during our bookkeeping, which has counted its time */
        detectors_arm(&burner->detectors);
        outcome.event = gap.switched ? EVENT_SWITCH : EVENT_INTERRUPT;
    }
    if (audit_if_due(burner) && outcome.event == EVENT_INTERRUPT)
        outcome.event = EVENT_TICK;
    return outcome;
}

static Outcome take_yield(Burner *burner)
{
    bool taken = scheduler_yield(&burner->scheduler, burner->backoff.event == EVENT_SWITCH);
    detectors_arm(&burner->detectors);
    int64_t took_ns = lap(burner);
    charge(burner, OVERHEAD_YIELD, took_ns);
    return (Outcome){.waited_ns = taken ? took_ns : 0};
}

static Outcome take_count(Burner *burner)
{
    Runnable runnable = scheduler_count(&burner->scheduler, present_ns(burner));
    Outcome outcome = {.others = runnable.others, .stacked = runnable.stacked};
    charge(burner, OVERHEAD_COUNT_RUNNABLE, lap(burner));
    return outcome;
}

static Outcome take_sleep(Burner *burner)
{
    Sleep sleep = {0};
    int64_t length_ns = burner->backoff.sleep_ns;
    if (burner->backoff.step == STEP_SLEEP) {
        sleep = scheduler_sleep(&burner->scheduler, length_ns);
    } else if (burner->backoff.step == STEP_RETREAT) {
        atomic_store(&burner->data->retreat_until_ns, present_ns(burner) + length_ns);
        scheduler_sleep(&burner->scheduler, length_ns);
        sleep.slept_ns = length_ns;
    } else {
        scheduler_await_idle(&burner->scheduler);
    }
    detectors_arm(&burner->detectors);
    int64_t took_ns = lap(burner);
    bool found = backoff_found_waiter(&burner->backoff, sleep.waited_ns, burner->wall_ns);
    int64_t free_ns = found ? 0 : MAX(MIN(sleep.slept_ns, took_ns) - sleep.waited_ns, 0);
    account_sleep(&burner->account, free_ns);
    charge(burner, burner->backoff.step == STEP_SLEEP ? OVERHEAD_PROBE : OVERHEAD_LONG_SLEEP,
           took_ns - free_ns);
    audit_if_due(burner);
    return (Outcome){.waited_ns = found * sleep.waited_ns};
}

/* To the reader, all that was lost between two spins is one gap. */
static void close_gap(Burner *burner)
{
    if (burner->lost_ns > 0) {
        gaps_record(burner->slot, &burner->peak_depth, burner->lost_ns);
        spikes_log(burner->slot,
                   (LoggedGap){present_ns(burner), burner->lost_ns, burner->evidence});
    }
    burner->evidence = GAP_UNSEEN;
    burner->lost_ns = 0;
}

/*
 * Each round: spin until a gap; account for it; take the steps that backing off asks for; publish
 * the gap. The cycle counter times every piece, so that no time falls between two of them.
 */
_Noreturn void burn(const Segment *segment, uint32_t index, uint32_t cpu, Rate rate)
{
    static Outcome (*const take[])(Burner * burner) = {
        [STEP_SPIN] = take_spin,   [STEP_YIELD] = take_yield,   [STEP_COUNT_RUNNABLE] = take_count,
        [STEP_SLEEP] = take_sleep, [STEP_RETREAT] = take_sleep, [STEP_AWAIT_IDLE] = take_sleep};
    Slot *slot = &segment->data->slots[index];
    Burner burner = {.data = segment->data,
                     .slot = slot,
                     .cpu = cpu,
                     .spinner.rate = rate,
                     .detectors = detectors_open(),
                     .scheduler = scheduler_open(segment->data, segment->slot_count, index, cpu),
                     .account = account_open(slot, tick_period_ns()),
                     .backoff.wakes_by_thread = scheduler_is_real_time(),
                     .wall_ns = now_ns()};
    counter_set(&slot->asleep, false);
    if (counter_get(&slot->displacements) % 2) /* as the burner before this one left it */
        return_to_cpu(&burner);
    restart(&burner);
    for (;;) {
        if (parked(&burner))
            park(&burner);
        if (!on_own_cpu(&burner))
            return_to_cpu(&burner);
        Outcome outcome = take[burner.backoff.step](&burner);
        if (burner.backoff.step == STEP_SPIN ? outcome.event == EVENT_SWITCH
                                             : outcome.waited_ns > 0)
            burner.evidence = GAP_SWITCHED;
        outcome.now_ns = burner.wall_ns;
        outcome.retreat_ns =
            atomic_load_explicit(&burner.data->retreat_until_ns, memory_order_relaxed) -
            present_ns(&burner);
        if (backoff_next(&burner.backoff, outcome) != STEP_SPIN)
            continue;
        close_gap(&burner);
        counter_set(&slot->heartbeat_ns, (uint64_t)present_ns(&burner));
        charge(&burner, OVERHEAD_BOOKKEEPING, lap(&burner));
        close_gap(&burner);
    }
}
