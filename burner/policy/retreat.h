/*
 * When tasks have waited so much for a burner that it stops burning, and for how long.
 *
 * The whole set retreats together, or the scheduler would stack threads where burners sleep.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. */
typedef struct {
    int64_t debt_ns, debt_at_ns; /* what tasks have waited beyond the allowance, and as of when */
    int64_t length_ns, returned_at_ns; /* of the last retreat */
} Retreat;

/* A task has waited `delay_ns` for us, until `at_ns`. */
void retreat_add_debt(Retreat *retreat, int64_t delay_ns, int64_t at_ns);

bool retreat_due(const Retreat *retreat);

/* Returns how long to sleep. `joined_ns`, if above 0, is what is left of another's retreat. */
int64_t retreat_begin(Retreat *retreat, int64_t now_ns, int64_t joined_ns);
