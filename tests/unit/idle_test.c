/* Idle time on kernels that sample it. */
#include "common/clock.h"
#include "reporter/reading.h"
#include "tests/unit/check.h"

typedef struct {
    int64_t soaked_ms, ran_ms, sampled_idle_ms;
    uint64_t turns;
    bool witnessed;
} Second;

static Mark start(IdleSource source, bool witnessed)
{
    return (Mark){NS_PER_S, 1, .kernel = {.listed = true, .idle_source = source},
                  .witnessed = witnessed};
}

/* Moves the mark on by a second. */
static Delta pass(Mark *mark, Second second)
{
    Mark before = *mark;
    mark->time_ns += NS_PER_S;
    mark->tally[TALLY_SOAKED_NS] += (uint64_t)(second.soaked_ms * NS_PER_MS);
    mark->kernel.ns[KERNEL_RAN] += second.ran_ms * NS_PER_MS;
    mark->kernel.ns[KERNEL_IDLE] += second.sampled_idle_ms * NS_PER_MS;
    mark->kernel.turns += second.turns;
    mark->witnessed = second.witnessed;
    Delta delta;
    assert_true(delta_between(&before, mark, &delta));
    return delta;
}

static Row row_of(Delta delta)
{
    return row_compute(0, &delta, &(Baseline){0}, false);
}

TEST(between_two_witnesses_the_ticks_do_not_matter)
{
    Mark mark = start(IDLE_FROM_SWITCHES, true);
    Delta sum = {0};
    for (int64_t sampled_ms = 0; sampled_ms <= 1000; sampled_ms += 500) {
        Delta delta = pass(&mark, (Second){200, 600, sampled_ms, 250, true});
        assert_int_equal(row_of(delta).state, STATE_COARSE);
        assert_near(row_of(delta).value[COLUMN_UTIL], 40, 1e-6);
        delta_add(&sum, &delta);
    }
    assert_near(row_of(sum).value[COLUMN_UTIL], 40, 1e-6);
}

TEST(idling_without_both_witnesses_has_no_reading)
{
    Mark mark = start(IDLE_FROM_SWITCHES, false);
    assert_int_equal(row_of(pass(&mark, (Second){0, 500, 0, 250, true})).state, STATE_NONE);
    assert_int_equal(row_of(pass(&mark, (Second){0, 500, 500, 250, false})).state, STATE_NONE);
    mark = start(IDLE_SAMPLED, false);
    assert_int_equal(row_of(pass(&mark, (Second){.sampled_idle_ms = 1000})).state, STATE_NONE);
}

TEST(under_a_quota_even_a_little_idling_counts)
{
    Mark mark = start(IDLE_FROM_SWITCHES, true);
    mark.throttled = true;
    Row row = row_of(pass(&mark, (Second){985, 985, 0, 10, true}));
    assert_int_equal(row.state, STATE_COARSE);
    assert_near(row.value[COLUMN_UTIL], 0, 1e-6);
    assert_int_equal(row_of(pass(&mark, (Second){900, 900, 0, 10, false})).state, STATE_NONE);
}

TEST(a_cpu_that_never_idles_is_left_alone)
{
    const Second seconds[] = {
        {990, 0, 0, 0},     /* only the burner, which never leaves */
        {0, 300, 0, 3},     /* a task that hardly ever does */
        {500, 998, 0, 500}, /* short bursts */
        {750, 930, 0, 20},  /* long ones */
    };
    Mark mark = start(IDLE_FROM_SWITCHES, true);
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        Delta delta = pass(&mark, seconds[i]);
        assert_false(delta.wants_witness);
        assert_int_equal(row_of(delta).state, STATE_OK);
    }
}

TEST(witnesses_come_for_idling_that_may_hide_and_stay_a_minute)
{
    Mark mark = start(IDLE_FROM_SWITCHES, true);
    assert_true(pass(&mark, (Second){0, 500, 0, 250}).wants_witness);
    assert_true(pass(&mark, (Second){.sampled_idle_ms = 900}).wants_witness);
    for (int second = 1; second < 70; second++)
        assert_int_equal(pass(&mark, (Second){990, 1000}).wants_witness, second < 60);
}

TEST(proc_schedstat_with_sparse_ids)
{
    KernelCursor cursor = {"cpu  0\ncpu0 0\ncpu3 0\n",
                           "version 17\ntimestamp 42\ncpu0 1 0 2 3 4 5 600 70 8\n"
                           "domain0 MC 9 0 0\ncpu3 0 0 0 0 0 0 900 10 11\ndomain0 MC 9 0 0\n",
                           .idle_source = IDLE_FROM_SWITCHES};
    assert_int_equal(kernelstat_parse(&cursor, 0).ns[KERNEL_RAN], 600);
    assert_false(kernelstat_parse(&cursor, 1).listed);
    KernelCpu last = kernelstat_parse(&cursor, 3);
    assert_int_equal(last.ns[KERNEL_RAN], 900);
    assert_int_equal(last.turns, 11);
}

int main(void)
{
    RUN(CASE(between_two_witnesses_the_ticks_do_not_matter),
        CASE(idling_without_both_witnesses_has_no_reading),
        CASE(under_a_quota_even_a_little_idling_counts), CASE(a_cpu_that_never_idles_is_left_alone),
        CASE(witnesses_come_for_idling_that_may_hide_and_stay_a_minute),
        CASE(proc_schedstat_with_sparse_ids));
}
