#include "burner/burn.h"

#include "burner/backoff.h"
#include "burner/ledger.h"
#include "burner/spin.h"
#include "burner/stall.h"
#include "burner/tripwire.h"
#include "common/gaps.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

/* Up to this length, a gap can be dealt with by the two short cuts in after_gap(). */
#define SHORT_GAP_NS (50 * NS_PER_US)

/* Under an interrupt storm, chores run at most this often: interrupts during them go unseen. */
#define CHORE_SPACING_NS (200 * NS_PER_US)

/* How long after another task has run a burner keeps looking out for it. */
#define WATCH_NS (20 * NS_PER_MS)

/* So many gaps with no normal step between them mean that steps have become longer. */
enum { BARREN_SPINS = 256 };

typedef struct {
    SegmentData *data;
    Slot *slot;
    uint32_t cpu;
    Spinner spinner;
    Ledger ledger;
    Backoff backoff;
    Ticks ticks;
    uint32_t peak_depth;
    bool wire_works;
    int64_t last_task_ns;   /* when another task last had the CPU */
    int64_t pending_ns;     /* gaps recorded, but not yet explained */
    uint64_t settled_ticks; /* when the last chores ended */
} Burner;

void burn_set_parked(SegmentData *data, bool parked)
{
    atomic_store(&data->parked, parked);
    syscall(SYS_futex, &data->parked, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static bool on_own_cpu(const Burner *burner)
{
    return sched_getcpu() == (int)burner->cpu;
}

/* Spinning goes on from now. */
static void resume(Burner *burner)
{
    Spinner *spinner = &burner->spinner;
    int64_t since_ledger_ns = now_ns() - burner->ledger.wall_ns;
    /* Reach back to the ledger's last moment, so that no time falls between the two. */
    spinner->last_ticks = timebase_read(spinner->timebase.cycle_counter) -
                          timebase_to_ticks(&spinner->timebase, since_ledger_ns);
    burner->settled_ticks = spinner->last_ticks;
    burner->pending_ns = 0;
}

/* Begins measuring, with nothing counted for the time before. */
static void restart(Burner *burner)
{
    roll_mark(burner->backoff.roll, burner->backoff.index, true);
    spin_prepare(&burner->spinner, burner->spinner.timebase);
    tripwire_arm();
    ledger_open(&burner->ledger);
    resume(burner);
}

/* Hotplug and cpusets move a pinned task without telling it. */
static void return_to_cpu(Burner *burner)
{
    Counter *absences = &burner->slot->absences;
    counter_set(absences, counter_get(absences) | 1);
    roll_mark(burner->backoff.roll, burner->backoff.index, false);
    while (!cpus_pin(0, burner->cpu) || !on_own_cpu(burner))
        sleep_ns(100 * NS_PER_MS);
    counter_add(absences, 1);
    restart(burner);
}

static void park(Burner *burner)
{
    while (atomic_load(&burner->data->parked))
        syscall(SYS_futex, &burner->data->parked, FUTEX_WAIT, 1, NULL, NULL, 0);
    restart(burner);
}

/* `gap_ns` is the last of the absence's gaps, and ended at `end_ns`. */
static bool was_stalled(Burner *burner, const Absence *absence, int64_t gap_ns, int64_t end_ns)
{
    TickedGap gap = {.start_ns = end_ns - gap_ns,
                     .billed_ns =
                         gap_ns + absence->chore_ns - MAX(absence->off_ns, absence->nap_ns),
                     .alone = !absence->switched && absence->gap_ns == gap_ns,
                     .user_ns = absence->user_ns,
                     .system_ns = absence->system_ns};
    return stall_recognize(&burner->ticks, &gap);
}

/* Makes way, then books `gap_ns`, the pending gaps and the time that all this took. */
static void settle(Burner *burner, int64_t gap_ns, bool unannounced)
{
    const Spinner *spinner = &burner->spinner;
    Ledger *ledger = &burner->ledger;
    uint64_t since_gap = timebase_read(spinner->timebase.cycle_counter) - spinner->last_ticks;
    int64_t start_ns = now_ns() - timebase_to_ns(&spinner->timebase, since_gap);
    /* The cycle counter can jump over a suspend. The kernel's clock does not. */
    start_ns = MAX(start_ns, ledger->wall_ns);
    if (gap_ns < 0 || gap_ns > 10 * NS_PER_MS)
        gap_ns = MIN(gap_ns < 0 ? INT64_MAX : gap_ns, start_ns - ledger->wall_ns);

    Absence absence = {.gap_ns = burner->pending_ns + gap_ns, .unannounced = unannounced};
    int64_t lost_ns = -burner->pending_ns;
    Nap nap = {.waited_ns = gap_ns};
    do {
        nap = backoff_make_way(&burner->backoff, nap.waited_ns);
        if (!on_own_cpu(burner))
            return;
        tripwire_arm();
        absence.nap_ns = nap.idle_ns;
        ledger_observe(ledger, &absence, burner->slot);
        absence.chore_ns = ledger->wall_ns - start_ns;
        absence.stalled = was_stalled(burner, &absence, MIN(gap_ns, absence.gap_ns), start_ns);
        Shares shares = ledger_split(&absence, &ledger->usual_chore_ns);
        ledger_post(&shares, burner->slot);
        if (nap.dozed)
            counter_add(&burner->slot->tally[TALLY_DOZED_NS], nap.idle_ns);
        if (absence.switched)
            burner->last_task_ns = ledger->wall_ns;
        lost_ns += absence.gap_ns + absence.chore_ns - shares.soaked_ns - shares.napped_ns;
        start_ns = ledger->wall_ns;
        absence = (Absence){0};
    } while (nap.waited_ns > 0 && !atomic_load(&burner->data->parked));
    resume(burner);
    if (lost_ns > 0 && (gap_ns > 0 || lost_ns > NS_PER_US))
        gaps_record(burner->slot, &burner->peak_depth, lost_ns);
}

static bool contested(const Burner *burner)
{
    return backoff_contested(&burner->backoff, burner->ledger.wall_ns);
}

static bool chores_due(const Burner *burner)
{
    const Spinner *spinner = &burner->spinner;
    return timebase_to_ns(&spinner->timebase, spinner->last_ticks - burner->settled_ticks) >
           CHORE_SPACING_NS;
}

/*
 * A task that does not preempt us leaves no gap if it is woken from another CPU, or during our
 * chores. Only an idle cgroup is always preempted. Elsewhere, look after every spin while tasks
 * are about, and on a contested CPU straight after the chores too.
 */
static bool must_watch(const Burner *burner)
{
    uint32_t yielding = atomic_load(&burner->data->yielding);
    return burner->ledger.wall_ns - burner->last_task_ns < WATCH_NS &&
           yielding != YIELD_IDLE_CGROUP && yielding != YIELD_IDLE_SLICE;
}

static void look_out(Burner *burner)
{
    Spinner *spinner = &burner->spinner;
    if (backoff_look_out(&burner->backoff, burner->ledger.wall_ns)) {
        settle(burner, 0, false);
        return;
    }
    /* This is our own cost, unless it took long: then it is left to show as a gap. */
    uint64_t look_ticks = timebase_read(spinner->timebase.cycle_counter) - spinner->last_ticks;
    if (look_ticks < timebase_to_ticks(&spinner->timebase, 2 * burner->ledger.usual_chore_ns)) {
        counter_add(&burner->slot->tally[TALLY_SOAKED_NS],
                    timebase_to_ns(&spinner->timebase, look_ticks));
        spinner->last_ticks += look_ticks;
    }
}

static void after_gap(Burner *burner, Spin spun)
{
    const Timebase *timebase = &burner->spinner.timebase;
    /* -1 stands for a gap too long to convert, or a counter that ran backwards. */
    int64_t gap_ns = spun.gap_ticks > UINT64_MAX / timebase->ns_per_tick
                         ? -1
                         : timebase_to_ns(timebase, spun.gap_ticks);
    bool tripped = tripwire_tripped();
    burner->wire_works |= tripped;
    /* A gap in the first step may have begun inside a system call, which the wire cannot see. */
    bool unannounced = burner->wire_works && !tripped && spun.steps > 0;
    bool brief = gap_ns >= 0 && gap_ns < SHORT_GAP_NS;

    if (brief && unannounced) {
        counter_add(&burner->slot->tally[TALLY_HIDDEN_NS], gap_ns);
    } else if (brief && !chores_due(burner) && !contested(burner)) {
        tripwire_arm();
        burner->pending_ns += gap_ns;
    } else {
        settle(burner, gap_ns, unannounced && burner->pending_ns == 0);
        return;
    }
    gaps_record(burner->slot, &burner->peak_depth, gap_ns);
}

_Noreturn void burn(SegmentData *data, uint32_t index, uint32_t cpu, Timebase timebase, Roll *roll)
{
    Slot *slot = &data->slots[index];
    Burner burner = {.data = data, .slot = slot, .cpu = cpu, .spinner.timebase = timebase};
    burner.ticks = stall_ticks_here();
    backoff_open(&burner.backoff, roll, index, cpu);
    if (counter_get(&slot->absences) % 2) /* as the burner before this one left it */
        return_to_cpu(&burner);
    restart(&burner);
    for (uint32_t barren = 0;;) {
        if (atomic_load_explicit(&data->parked, memory_order_relaxed))
            park(&burner);
        if (!on_own_cpu(&burner))
            return_to_cpu(&burner);
        Spin spun = spin(&burner.spinner, slot);
        if (spun.gap_ticks)
            after_gap(&burner, spun);
        else if (burner.pending_ns)
            settle(&burner, 0, false);
        if (must_watch(&burner) && (!spun.gap_ticks || contested(&burner)))
            look_out(&burner);
        barren = spun.steps > 1 ? 0 : barren + 1;
        if (barren % BARREN_SPINS == BARREN_SPINS - 1)
            restart(&burner);
    }
}
