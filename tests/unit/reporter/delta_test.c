/* Deltas between snapshots. */
#include "common/clock.h"
#include "reporter/model/reading.h"
#include "tests/unit/check.h"

static const Snapshot sound = {.time_ns = 1, .generation = 1, .kernel.listed = true};

TEST(deltas_add_up_across_a_counter_wrap)
{
    Snapshot first = sound;
    first.tally[TALLY_SOAKED_NS] = UINT64_MAX - (uint64_t)NS_PER_S;
    Snapshot before = first;
    Delta sum = {0};
    Delta part;
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        Snapshot now = before;
        int64_t elapsed_ns = 1 + random_below(NS_PER_S);
        now.time_ns += elapsed_ns;
        for (int i = 0; i < TALLY_COUNT; i++)
            now.tally[i] += (uint64_t)random_below(elapsed_ns);
        assert_true(delta_between(&before, &now, (Regime){0}, &part));
        delta_add(&sum, &part);
        before = now;
    }
    assert_true(delta_between(&first, &before, (Regime){0}, &part));
    assert_int_equal(sum.elapsed_ns, part.elapsed_ns);
    assert_memory_equal(sum.tally, part.tally, sizeof sum.tally);
}

TEST(impossible_counters_are_caught)
{
    Delta delta;
    Snapshot ahead = sound;
    Snapshot behind = sound;
    ahead.tally[TALLY_SLICES] = 1;
    assert_false(delta_between(&ahead, &behind, (Regime){0}, &delta));
    ahead.tally[TALLY_SOAKED_NS] = 100 * NS_PER_S;
    assert_false(delta_between(&sound, &ahead, (Regime){0}, &delta));
}

static const char *fault_of(uint64_t generation, uint64_t displacements, bool listed)
{
    Delta delta;
    Snapshot now = {NS_PER_S, generation, displacements, .kernel.listed = listed};
    assert_true(delta_between(&sound, &now, (Regime){0}, &delta));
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

typedef struct {
    int64_t elapsed_ms, soaked_ms, ticked_ms, steal_ms, open_ms, ended_gap_ms;
} Span;

static Row pass(Snapshot *snapshot, Span span)
{
    Snapshot now = *snapshot;
    now.deferred_ns = 0;
    now.time_ns += span.elapsed_ms * NS_PER_MS;
    now.lag_ns = span.open_ms * NS_PER_MS + SPIN_NS;
    now.tally[TALLY_SOAKED_NS] += (uint64_t)(span.soaked_ms * NS_PER_MS);
    now.tally[TALLY_SLICES] += (uint64_t)span.soaked_ms;
    now.tally[TALLY_LONG_GAP_NS] += (uint64_t)(span.ended_gap_ms * NS_PER_MS);
    now.kernel.ns[KERNEL_NICE] += span.ticked_ms * NS_PER_MS;
    now.kernel.ns[KERNEL_STEAL] += span.steal_ms * NS_PER_MS;
    Delta delta;
    assert_true(delta_between(snapshot, &now, (Regime){0}, &delta));
    delta.longest_gap_ns = span.ended_gap_ms * NS_PER_MS;
    *snapshot = now;
    return row_compute(0, &delta, &(Baseline){0}, false);
}

TEST(a_stall_across_a_sample_is_no_load_and_counts_once)
{
    Snapshot snapshot = sound;
    Row first = pass(&snapshot, (Span){200, 98, .ticked_ms = 140, .open_ms = 60});
    Row second = pass(&snapshot, (Span){200, 112, 160, .steal_ms = 100, .ended_gap_ms = 100});
    assert_near(first.value[COLUMN_UTIL], 30, 0.01);
    assert_near(second.value[COLUMN_UTIL], 30, 0.01);
    assert_near(first.value[COLUMN_MAX_GAP], 0, 0);
    assert_near(second.value[COLUMN_MAX_GAP], 100000, 0);
}

TEST(a_task_across_a_sample_is_load_in_both)
{
    Snapshot snapshot = sound;
    Row first = pass(&snapshot, (Span){200, 140, .ticked_ms = 190, .open_ms = 60});
    Row second = pass(&snapshot, (Span){200, 160, .ticked_ms = 210, .ended_gap_ms = 100});
    assert_near(first.value[COLUMN_UTIL], 30, 0.01);
    assert_near(second.value[COLUMN_UTIL], 20, 0.01);
}

TEST(short_intervals_within_a_stall_have_no_reading)
{
    Snapshot snapshot = sound;
    pass(&snapshot, (Span){10, 10, 10});
    for (int64_t open_ms = 10; open_ms < 100; open_ms += 10)
        assert_int_equal(pass(&snapshot, (Span){10, .open_ms = open_ms}).state,
                         open_ms < 30 ? STATE_OK : STATE_NONE);
}

int main(void)
{
    RUN(CASE(deltas_add_up_across_a_counter_wrap), CASE(impossible_counters_are_caught),
        CASE(a_change_of_burner_spoils_the_interval),
        CASE(a_stall_across_a_sample_is_no_load_and_counts_once),
        CASE(a_task_across_a_sample_is_load_in_both),
        CASE(short_intervals_within_a_stall_have_no_reading));
}
