/* The hot loop: trial division of 7919 in slices, with a reading of the cycle counter after each.
 */
#pragma once

#include "burner/policy/rate.h"
#include "common/segment/slot.h"

/* Raise this whenever a change alters the score or what counts as soaked time. */
#define BURN_LOOP_VERSION "2"

typedef struct {
    Rate rate;
    uint64_t step_cycles;  /* one slice, undisturbed */
    uint64_t limit_cycles; /* a longer step is a gap */
    uint64_t spin_cycles;
    uint64_t last_cycles; /* where the time accounted for ends */
    uint32_t divisor;
} Spinner;

typedef struct {
    int64_t soaked_ns;
    uint64_t gap_cycles; /* how much too long the last step was, or 0 */
} Spin;

/* Measures a step on this CPU, and sets the limits from it and from the rate. */
void spin_prepare(Spinner *spinner);

/* Adds soaked time and slices to the slot until a gap, or for SPIN_NS. */
Spin spin(Spinner *spinner, Slot *slot);
