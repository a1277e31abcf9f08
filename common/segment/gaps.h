/* Gap lengths in a slot: a log-linear histogram, and the longest gap since any earlier moment. */
#pragma once

#include "common/segment/slot.h"

static inline uint32_t octave_of(uint64_t value)
{
    return 63 - (uint32_t)__builtin_clzll(value | 1);
}

/* Eight buckets to a power of two, from 64 ns; the last takes all from four minutes up. */
uint32_t gap_bucket(uint64_t length_ns);
uint64_t gap_bucket_floor_ns(uint32_t bucket);

/* A length as a small float, good to 0.01%. Unpacking ignores the bits above it. */
enum { GAP_LENGTH_BITS = 20 };
uint64_t gap_pack(int64_t length_ns);
int64_t gap_unpack(uint64_t packed);

/* For the slot's burner. `depth` is its private state, 0 at first. */
void gaps_record(Slot *slot, uint32_t *depth, int64_t length_ns);

/*
 * The longest gap that ended while TALLY_GAPS went from `first` to `last`, to 0.01%; 0 if there is
 * none, or if a longer one has ended since.
 */
int64_t gaps_longest_between(const Slot *slot, uint64_t first, uint64_t last);
