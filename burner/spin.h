/* The hot loop: trial division of 7919 in slices, with a clock reading after each. */
#pragma once

#include "burner/timebase.h"
#include "common/slot.h"

/* Raise this whenever a change alters the score or what counts as soaked time. */
#define BURN_LOOP_VERSION "1"

typedef struct {
    Timebase timebase;
    uint64_t step_ticks;  /* one slice, undisturbed */
    uint64_t limit_ticks; /* a longer step is a gap */
    uint64_t last_ticks;  /* where the time accounted for ends */
    uint32_t divisor;
} Spinner;

typedef struct {
    uint32_t steps;     /* of normal length */
    uint64_t gap_ticks; /* what ended them, or 0 */
} Spin;

/* Measures a step on this CPU and sets the limit from it. */
void spin_prepare(Spinner *spinner, Timebase timebase);

/* Adds soaked time and slices to the slot until a gap, or for at most some 200 us. */
Spin spin(Spinner *spinner, Slot *slot);
