/* Idle time on kernels that sample it. */
#include "common/clock.h"
#include "reporter/model/idle.h"
#include "reporter/model/reading.h"
#include "tests/unit/check.h"

typedef struct {
    int64_t soaked_ms, ran_ms, sampled_idle_ms;
    uint64_t turns;
    bool flushed;
} Second;

static Regime regime;

static Snapshot start(IdleSource source, bool flushed)
{
    regime = (Regime){source};
    return (Snapshot){NS_PER_S, 1, .kernel = {.listed = true}, .flushed = flushed};
}

/* Moves the snapshot on by a second. */
static Delta pass(Snapshot *snapshot, Second second)
{
    Snapshot before = *snapshot;
    snapshot->time_ns += NS_PER_S;
    snapshot->tally[TALLY_SOAKED_NS] += (uint64_t)(second.soaked_ms * NS_PER_MS);
    snapshot->kernel.ns[KERNEL_RAN] += second.ran_ms * NS_PER_MS;
    snapshot->kernel.ns[KERNEL_IDLE] += second.sampled_idle_ms * NS_PER_MS;
    snapshot->kernel.turns += second.turns;
    snapshot->flushed = second.flushed;
    Delta delta;
    assert_true(delta_between(&before, snapshot, regime, &delta));
    return delta;
}

static Row row_of(Delta delta)
{
    return row_compute(0, &delta, &(Baseline){0}, false);
}

TEST(between_two_flushes_the_ticks_do_not_matter)
{
    Snapshot snapshot = start(IDLE_FROM_SWITCHES, true);
    Delta sum = {0};
    for (int64_t sampled_ms = 0; sampled_ms <= 1000; sampled_ms += 500) {
        Delta delta = pass(&snapshot, (Second){200, 600, sampled_ms, 250, true});
        assert_int_equal(row_of(delta).state, STATE_COARSE);
        assert_near(row_of(delta).value[COLUMN_UTIL], 40, 1e-6);
        delta_add(&sum, &delta);
    }
    assert_near(row_of(sum).value[COLUMN_UTIL], 40, 1e-6);
}

TEST(idling_without_both_flushes_has_no_reading)
{
    Snapshot snapshot = start(IDLE_FROM_SWITCHES, false);
    assert_int_equal(row_of(pass(&snapshot, (Second){0, 500, 0, 250, true})).state, STATE_NONE);
    assert_int_equal(row_of(pass(&snapshot, (Second){0, 500, 500, 250, false})).state, STATE_NONE);
    snapshot = start(IDLE_SAMPLED, false);
    assert_int_equal(row_of(pass(&snapshot, (Second){.sampled_idle_ms = 1000})).state, STATE_NONE);
}

TEST(under_a_quota_even_a_little_idling_counts)
{
    Snapshot snapshot = start(IDLE_FROM_SWITCHES, true);
    regime.throttled = true;
    Row row = row_of(pass(&snapshot, (Second){985, 985, 0, 10, true}));
    assert_int_equal(row.state, STATE_COARSE);
    assert_near(row.value[COLUMN_UTIL], 0, 1e-6);
    assert_int_equal(row_of(pass(&snapshot, (Second){900, 900, 0, 10, false})).state, STATE_NONE);
}

TEST(a_cpu_that_never_idles_is_left_alone)
{
    const Second seconds[] = {
        {990, 0, 0, 0},     /* only the burner, which never leaves */
        {0, 300, 0, 3},     /* a task that hardly ever does */
        {500, 998, 0, 500}, /* short bursts */
        {750, 930, 0, 20},  /* long ones */
    };
    Snapshot snapshot = start(IDLE_FROM_SWITCHES, true);
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        Delta delta = pass(&snapshot, seconds[i]);
        assert_false(delta.wants_flush);
        assert_int_equal(row_of(delta).state, STATE_OK);
    }
}

TEST(flushes_come_for_idling_that_may_hide_and_stay_a_minute)
{
    Snapshot snapshot = start(IDLE_FROM_SWITCHES, true);
    assert_true(pass(&snapshot, (Second){0, 500, 0, 250}).wants_flush);
    assert_true(pass(&snapshot, (Second){.sampled_idle_ms = 900}).wants_flush);
    for (int second = 1; second < 70; second++)
        assert_int_equal(pass(&snapshot, (Second){990, 1000}).wants_flush, second < 60);
}

TEST(precise_readings_do_not_add_up_to_a_coarse_summary)
{
    Delta part = {.elapsed_ns = NS_PER_S};
    part.tally[TALLY_SOAKED_NS] = NS_PER_S / 2;
    part.tally[TALLY_SLEPT_NS] = NS_PER_MS;
    part.kernel_ns[KERNEL_IDLE] = KERNEL_STEP_NS;
    Delta sum = {0};
    for (int i = 0; i < 10; i++)
        delta_add(&sum, &part);
    assert_false(idle_of(&part).coarse);
    assert_false(idle_of(&sum).coarse);
    assert_int_equal(idle_of(&sum).ns, 10 * idle_of(&part).ns);
    part.kernel_ns[KERNEL_IDLE] = NS_PER_S / 2;
    delta_add(&sum, &part);
    assert_true(idle_of(&sum).coarse);
}

int main(void)
{
    RUN(CASE(precise_readings_do_not_add_up_to_a_coarse_summary),
        CASE(between_two_flushes_the_ticks_do_not_matter),
        CASE(idling_without_both_flushes_has_no_reading),
        CASE(under_a_quota_even_a_little_idling_counts), CASE(a_cpu_that_never_idles_is_left_alone),
        CASE(flushes_come_for_idling_that_may_hide_and_stay_a_minute));
}
