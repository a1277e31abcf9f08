#include "burner/ledger.h"

#include "common/base.h"
#include "common/clock.h"

#include <sys/resource.h>

/* The thread's tick-sampled time: the kernel's CPUCLOCK_VIRT and _PROF, which libc omits. */
#define CLOCK_THREAD_TICKED ((clockid_t)-3)
#define CLOCK_THREAD_TICKED_ALL ((clockid_t)-4)

/* Below this, a difference between the wall clock and the CPU clock is jitter in reading them. */
#define JITTER_NS NS_PER_US

Shares ledger_split(const Absence *absence, int64_t *usual_chore_ns)
{
    int64_t span_ns = absence->gap_ns + absence->chore_ns;
    int64_t off_ns = MIN(absence->off_ns, span_ns);
    Shares shares = {.napped_ns = absence->nap_ns};

    /*
     * Chores are dtop's own cost, not the workload's, so they count as soaked. Ones that take far
     * longer than usual were interrupted, and only their usual length counts.
     */
    int64_t chore_ns = absence->chore_ns - absence->nap_ns;
    if (*usual_chore_ns == 0)
        *usual_chore_ns = MIN(chore_ns, 10 * NS_PER_US);
    int64_t own_ns = chore_ns <= 4 * *usual_chore_ns ? chore_ns : *usual_chore_ns;
    if (!absence->switched)
        *usual_chore_ns += (MIN(chore_ns, 2 * *usual_chore_ns) - *usual_chore_ns) / 16;
    int64_t billed_ns = span_ns - MAX(off_ns, absence->nap_ns);
    shares.soaked_ns = MIN(own_ns, billed_ns);
    billed_ns -= shares.soaked_ns;

    if (!absence->switched)
        shares.unbilled_ns = MAX(off_ns - absence->nap_ns, 0);
    if (absence->stalled || (absence->unannounced && !absence->switched))
        shares.hidden_ns = billed_ns;
    else if (absence->unannounced)
        shares.hidden_ns = MIN(billed_ns, absence->gap_ns);
    shares.irq_ns = billed_ns - shares.hidden_ns;
    return shares;
}

static long count_switches(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void read_clocks(Ledger *ledger)
{
    ledger->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    ledger->wall_ns = now_ns();
}

static void read_ticked(Ledger *ledger)
{
    ledger->ticked_ns = clock_ns(CLOCK_THREAD_TICKED);
    ledger->ticked_all_ns = clock_ns(CLOCK_THREAD_TICKED_ALL);
}

void ledger_open(Ledger *ledger)
{
    read_ticked(ledger);
    ledger->switches = count_switches();
    read_clocks(ledger);
}

static int64_t off_since(const Ledger *ledger, const Ledger *before)
{
    return (ledger->wall_ns - before->wall_ns) - (ledger->cpu_ns - before->cpu_ns);
}

void ledger_observe(Ledger *ledger, Absence *absence, Slot *slot)
{
    const Ledger before = *ledger;
    read_ticked(ledger);
    absence->user_ns = ledger->ticked_ns - before.ticked_ns;
    int64_t all_ns = ledger->ticked_all_ns - before.ticked_all_ns;
    counter_add(&slot->tally[TALLY_TICKED_NS], absence->user_ns);
    counter_add(&slot->tally[TALLY_TICKED_ALL_NS], all_ns);
    absence->system_ns = all_ns - absence->user_ns;
    read_clocks(ledger);
    if (off_since(ledger, &before) < JITTER_NS)
        return;
    /* A switch and its time must fall into one entry, and reading the CPU clock can cause one. */
    for (long switches = 0; (switches = count_switches()) != ledger->switches;) {
        ledger->switches = switches;
        read_clocks(ledger);
    }
    absence->switched = ledger->switches - before.switches > (absence->nap_ns > 0);
    absence->off_ns = MAX(off_since(ledger, &before), 0);
}

void ledger_post(const Shares *shares, Slot *slot)
{
    counter_add(&slot->tally[TALLY_SOAKED_NS], shares->soaked_ns);
    counter_add(&slot->tally[TALLY_IRQ_NS], shares->irq_ns);
    counter_add(&slot->tally[TALLY_HIDDEN_NS], shares->hidden_ns);
    counter_add(&slot->tally[TALLY_UNBILLED_NS], shares->unbilled_ns);
    counter_add(&slot->tally[TALLY_NAPPED_NS], shares->napped_ns);
}
