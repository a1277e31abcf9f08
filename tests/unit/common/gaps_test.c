/* Gap records in a slot, and their percentiles. */
#include "common/clock.h"
#include "common/segment/gaps.h"
#include "reporter/model/gapstats.h"
#include "tests/unit/check.h"

static int64_t random_length_ns(void)
{
    return 64 + random_below(INT64_C(1) << (7 + random_below(30)));
}

TEST(every_length_lies_in_its_bucket)
{
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        uint64_t length_ns = (uint64_t)random_length_ns();
        uint32_t bucket = gap_bucket(length_ns);
        assert_in_range(length_ns, gap_bucket_floor_ns(bucket),
                        gap_bucket_floor_ns(bucket + 1) - 1);
    }
    assert_int_equal(gap_bucket(0), 0);
    assert_int_equal(gap_bucket(UINT64_MAX), GAP_BUCKETS - 1);
}

TEST(longest_gap_is_right_from_any_mark)
{
    static Slot slot;
    static int64_t lengths_ns[PROPERTY_ROUNDS];
    uint32_t depth = 0;
    /* The ordinals in the peaks wrap half way through. */
    uint64_t base = (UINT64_C(1) << 44) - PROPERTY_ROUNDS / 2;
    counter_set(&slot.tally[TALLY_GAPS], base);
    for (int count = 0; count < PROPERTY_ROUNDS;) {
        gaps_record(&slot, &depth, lengths_ns[count++] = random_length_ns());
        int64_t mark = random_below(count + 1);
        int64_t longest_ns = 0;
        for (int64_t i = mark; i < count; i++)
            longest_ns = MAX(longest_ns, lengths_ns[i]);
        assert_near((double)gaps_longest_between(&slot, base + (uint64_t)mark,
                                                 counter_get(&slot.tally[TALLY_GAPS])),
                    (double)longest_ns, (double)longest_ns / 1e4);
    }
}

TEST(a_full_peak_list_never_underestimates)
{
    static Slot slot;
    uint32_t depth = 0;
    for (int64_t length_ns = 1000; length_ns > 900; length_ns--)
        gaps_record(&slot, &depth, length_ns);
    assert_int_equal(gaps_longest_between(&slot, 0, counter_get(&slot.tally[TALLY_GAPS])), 1000);
    assert_in_range(gaps_longest_between(&slot, 99, counter_get(&slot.tally[TALLY_GAPS])), 901,
                    1000);
}

TEST(percentiles_cover_only_the_run)
{
    static Slot slot;
    uint32_t depth = 0;
    GapCounts zero = {0};
    GapCounts counts;
    gaps_record(&slot, &depth, NS_PER_S);
    gapcounts_gain(&zero, &slot, &counts);
    for (int64_t us = 1; us <= 1000; us++)
        gaps_record(&slot, &depth, us * NS_PER_US);
    gapcounts_gain(&zero, &slot, &counts);
    GapStats stats = gapstats_of(&counts, 1000);
    assert_int_equal(stats.count, 1000);
    assert_near(stats.p50_us, 500, 32);
    assert_near(stats.p99_us, 990, 62);
    assert_true(stats.p999_us <= stats.max_us);
    assert_true(isnan(gapstats_of(&(GapCounts){0}, 0).p50_us));
}

TEST(histograms_survive_a_recording)
{
    for (int round = 0; round < PROPERTY_ROUNDS / 10; round++) {
        GapCounts counts = {0};
        GapCounts again;
        for (int i = 0; i < round; i++)
            counts.buckets[random_below(GAP_BUCKETS)] = (uint64_t)random_length_ns();
        CLEANUP(buffer_free) Buffer text = {0};
        gapcounts_format(&counts, &text);
        buffer_bytes(&text, "", 1);
        assert_true(gapcounts_parse(text.data, &again));
        assert_memory_equal(&counts, &again, sizeof counts);
    }
    const char *const damaged[] = {"256:1", "255:1,1", "x", "1,,2", "-1", "1234567890123456"};
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        assert_false(gapcounts_parse(damaged[i], &(GapCounts){0}));
}

TEST(a_gap_that_ends_after_the_snapshot_belongs_to_the_next)
{
    static Slot slot;
    uint32_t depth = 0;
    gaps_record(&slot, &depth, 5000);
    gaps_record(&slot, &depth, 128 * NS_PER_MS);
    assert_true(gaps_longest_between(&slot, 0, 1) <= 5000);
    assert_true(gaps_longest_between(&slot, 1, 2) > 127 * NS_PER_MS);
    assert_int_equal(counter_get(&slot.tally[TALLY_LONG_GAP_NS]), 128 * NS_PER_MS);
}

int main(void)
{
    RUN(CASE(every_length_lies_in_its_bucket), CASE(longest_gap_is_right_from_any_mark),
        CASE(a_full_peak_list_never_underestimates), CASE(percentiles_cover_only_the_run),
        CASE(histograms_survive_a_recording),
        CASE(a_gap_that_ends_after_the_snapshot_belongs_to_the_next));
}
