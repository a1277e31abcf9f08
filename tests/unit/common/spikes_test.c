/* A slot's log of gaps. */
#include "common/clock.h"
#include "common/segment/spikes.h"
#include "tests/unit/check.h"

static Slot slot;

TEST(a_gap_comes_back_whatever_the_uptime)
{
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        LoggedGap gap = {random_below(INT64_C(1) << 58),
                         NS_PER_US + random_below(NS_PER_US << round % 24),
                         (GapEvidence)(round % 4)};
        spikes_log(&slot, gap);
        const SpikeRing *ring = &slot.spikes[spikes_ring_of(gap.length_ns)];
        LoggedGap read;
        assert_true(spikes_read(ring, ring->logged - 1,
                                gap.end_ns + random_below(NS_PER_S) - NS_PER_MS, &read));
        assert_int_equal(read.end_ns, whole_us(gap.end_ns));
        assert_near((double)read.length_ns / (double)gap.length_ns, 1, 1e-4);
        assert_int_equal(read.evidence, gap.evidence);
    }
}

TEST(short_gaps_push_out_only_short_ones)
{
    memset(&slot, 0, sizeof slot);
    spikes_log(&slot, (LoggedGap){NS_PER_S, NS_PER_MS});
    for (int i = 0; i < 2 * SPIKE_RING_SIZE; i++)
        spikes_log(&slot, (LoggedGap){NS_PER_S, 20 * NS_PER_US});
    LoggedGap read;
    assert_true(spikes_read(&slot.spikes[spikes_ring_of(NS_PER_MS)], 0, NS_PER_S, &read));
    assert_false(spikes_read(&slot.spikes[spikes_ring_of(20 * NS_PER_US)], SPIKE_RING_SIZE,
                             NS_PER_S, &read));
}

int main(void)
{
    RUN(CASE(a_gap_comes_back_whatever_the_uptime), CASE(short_gaps_push_out_only_short_ones));
}
