/* The grid of a reporter's interval. */
#include "reporter/source/pacer.h"
#include "tests/unit/check.h"

TEST(waits_end_on_the_grid_however_late_each_is_noticed)
{
    Pacer pacer = {1000, 5000};
    for (int64_t due = 5000; due < 100000; due += 1000) {
        assert_false(pacer_due(&pacer, due - 1));
        assert_true(pacer_due(&pacer, due + random_below(500)));
        assert_int_equal(pacer.due_ns, due + 1000);
    }
}

TEST(after_a_hold_up_the_next_reading_is_long_enough_and_none_is_made_up_for)
{
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        Pacer pacer = {1000, 5000};
        int64_t present = 5000 + random_below(100000);
        assert_true(pacer_due(&pacer, present));
        assert_in_range(pacer.due_ns - present, 500, 1500);
        assert_int_equal(pacer.due_ns % 1000, 0);
    }
}

TEST(a_readable_descriptor_ends_the_wait)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "", 1), 1);
    Pacer pacer = pacer_start(100 * NS_PER_S);
    assert_int_equal(pacer_wait(&pacer, &(Wake){{{ends[0], POLLIN}}, 1}), NEXT_WOKEN);
    pacer = pacer_start(NS_PER_MS);
    assert_int_equal(pacer_wait(&pacer, &(Wake){0}), NEXT_READY);
}

int main(void)
{
    RUN(CASE(waits_end_on_the_grid_however_late_each_is_noticed),
        CASE(after_a_hold_up_the_next_reading_is_long_enough_and_none_is_made_up_for),
        CASE(a_readable_descriptor_ends_the_wait));
}
