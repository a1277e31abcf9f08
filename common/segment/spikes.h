/*
 * A slot's log of its latest gaps. Readers cannot tell a burner what they want, so there is a ring
 * for each class of length: short gaps, which are many, never push long ones out.
 */
#pragma once

#include "common/segment/slot.h"

#include <stdbool.h>

/* The most that the burner's detectors saw in a gap. */
typedef enum { GAP_UNSEEN, GAP_QUIET, GAP_INTERRUPTED, GAP_SWITCHED } GapEvidence;

typedef struct {
    int64_t end_ns; /* on CLOCK_MONOTONIC_RAW */
    int64_t length_ns;
    GapEvidence evidence;
} LoggedGap;

/* Ring n takes gaps from 4^n us up; the last takes all longer ones too. */
uint32_t spikes_ring_of(int64_t length_ns);

/* For the slot's burner. Gaps under 1 us are left out. */
void spikes_log(Slot *slot, LoggedGap gap);

/* Entry `number` of a ring; false if it has been overwritten. It ended near `present_ns`. */
bool spikes_read(const SpikeRing *ring, uint64_t number, int64_t present_ns, LoggedGap *gap);
