/* Gap records, the burner's ledger, and deltas between marks. */
#include "burner/ledger.h"
#include "common/clock.h"
#include "common/gaps.h"
#include "reporter/delta.h"
#include "reporter/gapstats.h"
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
        assert_near((double)gaps_longest_since(&slot, base + (uint64_t)mark), (double)longest_ns,
                    (double)longest_ns / 1e4);
    }
}

TEST(a_full_peak_list_never_underestimates)
{
    static Slot slot;
    uint32_t depth = 0;
    for (int64_t length_ns = 1000; length_ns > 900; length_ns--)
        gaps_record(&slot, &depth, length_ns);
    assert_int_equal(gaps_longest_since(&slot, 0), 1000);
    assert_in_range(gaps_longest_since(&slot, 99), 901, 1000);
}

TEST(percentiles_cover_only_the_run)
{
    static Slot slot;
    uint32_t depth = 0;
    GapCounts counts;
    gaps_record(&slot, &depth, NS_PER_S);
    gapcounts_mark(&counts, &slot);
    for (int64_t us = 1; us <= 1000; us++)
        gaps_record(&slot, &depth, us * NS_PER_US);
    gapcounts_gain(&counts, &slot);
    GapStats stats = gapstats_of(&counts, NS_PER_MS);
    assert_int_equal(stats.count, 1000);
    assert_near(stats.p50_us, 500, 32);
    assert_near(stats.p99_us, 990, 62);
    assert_true(stats.p999_us <= stats.max_us);
    assert_true(isnan(gapstats_of(&(GapCounts){0}, 0).p50_us));
}

static Shares split(Absence absence)
{
    int64_t usual_ns = 3000;
    return ledger_split(&absence, &usual_ns);
}

TEST(the_ledger_tells_who_had_a_gap)
{
    Shares tick = split((Absence){.gap_ns = 8000, .chore_ns = 3000});
    assert_int_equal(tick.irq_ns, 8000);
    assert_int_equal(tick.soaked_ns, 3000);

    Shares task = split((Absence){2010000, 3000, .off_ns = 2000000, .switched = true});
    assert_int_equal(task.irq_ns, 10000);
    assert_int_equal(task.unbilled_ns, 0);

    Shares stolen = split((Absence){5008000, 3000, .off_ns = 5000000});
    assert_int_equal(stolen.unbilled_ns, 5000000);

    Shares host = split((Absence){90000, 3000, .unannounced = true});
    assert_int_equal(host.hidden_ns, 90000);
    assert_int_equal(host.irq_ns, 0);

    Shares stall =
        split((Absence){7000000, 3000, .off_ns = 2000000, .switched = true, .stalled = true});
    assert_int_equal(stall.hidden_ns, 5000000);
}

TEST(a_task_that_ran_in_a_yield_is_not_soaked_time)
{
    Shares shares = split((Absence){8000, 2003000, .off_ns = 2000000, .switched = true});
    assert_int_equal(shares.soaked_ns, 3000);
    assert_int_equal(shares.irq_ns, 8000);
}

TEST(making_way_after_steal_does_not_turn_it_into_load)
{
    Shares napped = split((Absence){900000, 18000, 15000, .off_ns = 910000});
    assert_int_equal(napped.unbilled_ns, 895000);
    Shares yielded = split((Absence){900000, 53000, .off_ns = 50000, true, .unannounced = true});
    assert_int_equal(yielded.hidden_ns, 900000);
}

TEST(the_ledger_never_invents_time)
{
    int64_t usual_ns = 0;
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        Absence absence = {random_length_ns(), random_length_ns(), 0,
                           random_length_ns(), random_below(2),    random_below(2)};
        absence.nap_ns = random_below(2) * random_below(absence.chore_ns);
        Shares shares = ledger_split(&absence, &usual_ns);
        const int64_t parts[] = {shares.soaked_ns, shares.irq_ns, shares.hidden_ns,
                                 shares.unbilled_ns, shares.napped_ns};
        int64_t rest_ns = absence.gap_ns + absence.chore_ns;
        for (size_t i = 0; i < COUNT_OF(parts); rest_ns -= parts[i++])
            assert_true(parts[i] >= 0);
        assert_true(absence.switched ? rest_ns >= 0 : rest_ns == 0);
    }
}

static const Mark sound = {.time_ns = 1, .lives = 1, .kernel.listed = true};

TEST(deltas_add_up_across_a_counter_wrap)
{
    Mark first = sound;
    first.tally[TALLY_SOAKED_NS] = UINT64_MAX - (uint64_t)NS_PER_S;
    Mark before = first;
    Delta sum = {0};
    Delta part;
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        Mark now = before;
        int64_t elapsed_ns = 1 + random_below(NS_PER_S);
        now.time_ns += elapsed_ns;
        for (int i = 0; i < TALLY_COUNT; i++)
            now.tally[i] += (uint64_t)random_below(elapsed_ns);
        assert_true(delta_between(&before, &now, &part));
        delta_add(&sum, &part);
        before = now;
    }
    assert_true(delta_between(&first, &before, &part));
    assert_int_equal(sum.elapsed_ns, part.elapsed_ns);
    assert_memory_equal(sum.tally, part.tally, sizeof sum.tally);
}

TEST(impossible_counters_are_caught)
{
    Delta delta;
    Mark ahead = sound;
    Mark behind = sound;
    ahead.tally[TALLY_SLICES] = 1;
    assert_false(delta_between(&ahead, &behind, &delta));
    ahead.tally[TALLY_SOAKED_NS] = 100 * NS_PER_S;
    assert_false(delta_between(&sound, &ahead, &delta));
}

static const char *fault_of(uint64_t lives, uint64_t absences, bool listed)
{
    Delta delta;
    Mark now = {NS_PER_S, lives, absences, .kernel.listed = listed};
    assert_true(delta_between(&sound, &now, &delta));
    return delta.fault ? delta.fault : "";
}

TEST(a_change_of_burner_spoils_the_interval)
{
    assert_string_equal(fault_of(1, 0, true), "");
    assert_non_null(strstr(fault_of(2, 0, true), "dead"));
    assert_non_null(strstr(fault_of(3, 0, true), "restarted"));
    assert_non_null(strstr(fault_of(1, 2, true), "moved"));
    assert_non_null(strstr(fault_of(1, 0, false), "offline"));
}

TEST(proc_stat_with_sparse_ids)
{
    const char *text = "cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 1 2 3 4 5 0 7 8 0 0\ncpu2 0 0 0 0 0 0 0 0\n"
                       "cpu8191 0 0 0 1 0 6 0 0 0 0\nintr 5 5\n";
    KernelCursor cursor = {text, "70 80 90 \n"};
    KernelCpu first = kernelstat_parse(&cursor, 0);
    assert_int_equal(first.ns[KERNEL_BUSY], 4 * KERNEL_STEP_NS);
    assert_int_equal(first.ns[KERNEL_IRQ], 7 * KERNEL_STEP_NS);
    assert_int_equal(first.ns[KERNEL_NICE], 2 * KERNEL_STEP_NS);
    assert_int_equal(first.ns[KERNEL_IDLE], 9 * KERNEL_STEP_NS);
    assert_int_equal(first.ns[KERNEL_STEAL], 8 * KERNEL_STEP_NS);
    assert_false(first.irq_accounted);
    assert_false(kernelstat_parse(&cursor, 1).listed);
    assert_int_equal(kernelstat_parse(&cursor, 2).ns[KERNEL_RAN], 90);
    assert_true(kernelstat_parse(&cursor, 8191).irq_accounted);
}

int main(void)
{
    RUN(CASE(every_length_lies_in_its_bucket), CASE(longest_gap_is_right_from_any_mark),
        CASE(a_full_peak_list_never_underestimates), CASE(percentiles_cover_only_the_run),
        CASE(the_ledger_tells_who_had_a_gap), CASE(a_task_that_ran_in_a_yield_is_not_soaked_time),
        CASE(making_way_after_steal_does_not_turn_it_into_load),
        CASE(the_ledger_never_invents_time), CASE(deltas_add_up_across_a_counter_wrap),
        CASE(impossible_counters_are_caught), CASE(a_change_of_burner_spoils_the_interval),
        CASE(proc_stat_with_sparse_ids));
}
