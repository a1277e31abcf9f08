#include "common/segment/gaps.h"

#include "common/base.h"

enum { LOWEST_OCTAVE = 6, SUB_BITS = 3, SUB_BUCKETS = 1 << SUB_BITS };

uint32_t gap_bucket(uint64_t length_ns)
{
    uint32_t octave = octave_of(length_ns);
    if (octave < LOWEST_OCTAVE)
        return 0;
    uint32_t sub = (uint32_t)(length_ns >> (octave - SUB_BITS)) % SUB_BUCKETS;
    return MIN((octave - LOWEST_OCTAVE) * SUB_BUCKETS + sub, GAP_BUCKETS - 1);
}

uint64_t gap_bucket_floor_ns(uint32_t bucket)
{
    uint32_t shift = bucket / SUB_BUCKETS + LOWEST_OCTAVE - SUB_BITS;
    return (uint64_t)(SUB_BUCKETS + bucket % SUB_BUCKETS) << shift;
}

/*
 * A maximum cannot be reset per reader by subtraction. So `peaks` lists, oldest first, every gap
 * that no later gap has matched: the first entry after a reader's zero is the longest since then.
 * An entry is one word, the gap's ordinal above its length as a small float, so it is never torn.
 */
enum { MANTISSA_BITS = 15, LENGTH_BITS = GAP_LENGTH_BITS, LENGTH_MASK = (1 << LENGTH_BITS) - 1 };

uint64_t gap_pack(int64_t length_ns)
{
    uint32_t bits = octave_of((uint64_t)length_ns) + 1;
    uint32_t shift = bits > MANTISSA_BITS ? bits - MANTISSA_BITS : 0;
    return MIN((uint64_t)shift << MANTISSA_BITS | (uint64_t)length_ns >> shift, LENGTH_MASK);
}

int64_t gap_unpack(uint64_t packed)
{
    packed &= LENGTH_MASK;
    return (int64_t)((packed % (1 << MANTISSA_BITS)) << (packed >> MANTISSA_BITS));
}

static uint64_t peak_length(const Slot *slot, uint32_t index)
{
    return counter_get(&slot->peaks[index]) & LENGTH_MASK;
}

void gaps_record(Slot *slot, uint32_t *depth, int64_t length_ns)
{
    uint64_t ordinal = counter_get(&slot->tally[TALLY_GAPS]) + 1;
    uint64_t length = gap_pack(length_ns);
    while (*depth > 0 && peak_length(slot, *depth - 1) <= length)
        (*depth)--;
    /* When the list is full, the last entry stands for this gap too: an overestimate. */
    if (*depth == PEAK_DEPTH)
        length = peak_length(slot, --*depth);
    counter_set(&slot->peaks[(*depth)++], ordinal << LENGTH_BITS | length);
    counter_add(&slot->histogram[gap_bucket((uint64_t)length_ns)], 1);
    if (length_ns > LONG_GAP_NS)
        counter_add(&slot->tally[TALLY_LONG_GAP_NS], length_ns);
    counter_set(&slot->tally[TALLY_GAPS], ordinal);
}

int64_t gaps_longest_between(const Slot *slot, uint64_t first, uint64_t last)
{
    for (uint32_t i = 0; i < PEAK_DEPTH; i++) {
        uint64_t peak = counter_get(&slot->peaks[i]);
        /* A signed difference, because the ordinal keeps only its low bits here. */
        int64_t after_first = (int64_t)((peak & ~(uint64_t)LENGTH_MASK) - (first << LENGTH_BITS));
        if (peak == 0)
            break;
        if (after_first > 0)
            return (uint64_t)after_first >> LENGTH_BITS <= last - first ? gap_unpack(peak) : 0;
    }
    return 0;
}
