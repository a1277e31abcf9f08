#include "common/segment/spikes.h"

#include "common/base.h"
#include "common/clock.h"
#include "common/segment/gaps.h"

/* An entry is one word, so that it is never torn. Its time is in us, and repeats after 50 days. */
enum { EVIDENCE_BITS = 2, TIME_SHIFT = GAP_LENGTH_BITS + EVIDENCE_BITS };

uint32_t spikes_ring_of(int64_t length_ns)
{
    return MIN(octave_of((uint64_t)(length_ns / NS_PER_US)) / 2, SPIKE_RINGS - 1);
}

void spikes_log(Slot *slot, LoggedGap gap)
{
    if (gap.length_ns < NS_PER_US)
        return;
    SpikeRing *ring = &slot->spikes[spikes_ring_of(gap.length_ns)];
    uint64_t number = counter_get(&ring->logged);
    uint64_t entry = (uint64_t)(gap.end_ns / NS_PER_US) << TIME_SHIFT |
                     (uint64_t)gap.evidence << GAP_LENGTH_BITS | gap_pack(gap.length_ns);
    /* Release order: who sees the entry sees the count before it, and who sees the count the entry.
     */
    atomic_store_explicit(&ring->entries[number % SPIKE_RING_SIZE], entry, memory_order_release);
    atomic_store_explicit(&ring->logged, number + 1, memory_order_release);
}

bool spikes_read(const SpikeRing *ring, uint64_t number, int64_t present_ns, LoggedGap *gap)
{
    uint64_t entry = atomic_load(&ring->entries[number % SPIKE_RING_SIZE]);
    uint64_t present = (uint64_t)(present_ns / NS_PER_US) << TIME_SHIFT;
    int64_t ago_us = (int64_t)(present - (entry >> TIME_SHIFT << TIME_SHIFT)) / (1 << TIME_SHIFT);
    *gap = (LoggedGap){(present_ns / NS_PER_US - ago_us) * NS_PER_US, gap_unpack(entry),
                       (GapEvidence)(entry >> GAP_LENGTH_BITS) % (1 << EVIDENCE_BITS)};
    return atomic_load(&ring->logged) - number < SPIKE_RING_SIZE;
}
