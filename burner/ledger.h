/* Explains gaps: from the burner's own CPU clock and context switches, who had the time. */
#pragma once

#include "common/slot.h"

#include <stdbool.h>

/* What the burner knows at the end of a stretch in which it did not spin. */
typedef struct {
    int64_t gap_ns;   /* gaps since the last entry */
    int64_t chore_ns; /* from the last gap to now: yielding, napping and reading clocks */
    int64_t nap_ns;   /* the part of that asleep with the CPU found free afterwards */
    int64_t off_ns;   /* the part of both that the burner's CPU clock did not count */
    bool switched;    /* the burner lost the CPU to the scheduler, other than for that nap */
    bool unannounced; /* the gap held no interrupt */
    bool stalled;     /* it held one, but only at its end: see stall.h */
    int64_t user_ns, system_ns; /* what ticks have charged to the burner since the last entry */
} Absence;

/* The share of each tally. What none of them takes went to other tasks. */
typedef struct {
    int64_t soaked_ns, irq_ns, hidden_ns, unbilled_ns, napped_ns;
} Shares;

/* Pure, but for learning in *usual_chore_ns (0 at first) how long undisturbed chores take. */
Shares ledger_split(const Absence *absence, int64_t *usual_chore_ns);

typedef struct {
    int64_t wall_ns, cpu_ns; /* at the last entry */
    long switches;
    int64_t ticked_ns, ticked_all_ns;
    int64_t usual_chore_ns;
} Ledger;

/* Starts afresh from now. */
void ledger_open(Ledger *ledger);

/* Given `nap_ns`, fills in `off_ns`, `switched` and the ticks. `wall_ns` is then the present.
 */
void ledger_observe(Ledger *ledger, Absence *absence, Slot *slot);

void ledger_post(const Shares *shares, Slot *slot);
