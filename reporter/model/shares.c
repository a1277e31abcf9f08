#include "reporter/model/shares.h"

/* A burner that runs for less than one part in this many sees too few host interrupts to scale. */
enum { MOST_EXTRAPOLATION = 20 };

/*
 * What the steal clock shows beyond the `seen_ns` that the burner has timed itself. One step of it
 * may have built up over any length of time before.
 */
static int64_t unseen_steal_ns(const Delta *delta, int64_t seen_ns)
{
    int64_t clock_ns = delta->kernel_ns[KERNEL_STEAL];
    if (clock_ns - seen_ns <= KERNEL_STEP_NS)
        return 0;
    /* Where the long gaps match it to a step, they are the stalls, and the finer measure. */
    int64_t long_ns = delta->tally[TALLY_LONG_GAP_NS];
    return (llabs(clock_ns - long_ns) < KERNEL_STEP_NS ? long_ns : clock_ns) - seen_ns;
}

Shares shares_of(const Delta *delta, int64_t idle_ns)
{
    const int64_t *tally = delta->tally;
    int64_t quiet_reported = MIN(tally[TALLY_QUIET_REPORTED_NS], tally[TALLY_QUIET_NS]);
    int64_t unreported = tally[TALLY_QUIET_NS] - quiet_reported;
    int64_t off_clock = delta->regime.irq_accounted ? 0 : tally[TALLY_IRQ_OFF_CLOCK_NS];
    int64_t seen = quiet_reported + off_clock;
    int64_t unseen = unseen_steal_ns(delta, seen);

    /* How much was lost. This may be a little below zero, as the burner's clock is not ours. */
    int64_t running = tally[TALLY_SOAKED_NS] + unreported;
    int64_t lost = delta->elapsed_ns - running - idle_ns;
    int64_t steal = MIN(seen + unseen, MAX(lost, 0));
    int64_t used = lost - steal;

    /* To whom. A stall lies in the interrupt that ended it, if that is long enough to hold it. */
    int64_t irq = MAX(tally[TALLY_IRQ_NS] - off_clock, 0) +
                  (idle_ns > tally[TALLY_SLEPT_NS] ? delta->idle_handlers_ns : 0);
    if (irq + KERNEL_STEP_NS >= unseen)
        irq -= unseen;
    irq = MAX(MIN(irq, used), 0);

    /* Host interrupts show only while the burner runs; they hit everything else at the same rate.
     */
    double scale = running > 0 ? (double)(running + used) / (double)running : 1;
    return (Shares){.reported_steal = (double)steal,
                    .running = (double)running,
                    .idle = (double)idle_ns,
                    .irq = (double)irq,
                    .task = (double)(used - irq),
                    .unreported_steal = (double)unreported * MIN(scale, MOST_EXTRAPOLATION)};
}
