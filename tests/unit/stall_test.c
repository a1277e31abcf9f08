/* Which long gaps are the hypervisor's, and which end in a rescue. */
#include "burner/rescue.h"
#include "burner/stall.h"
#include "common/clock.h"
#include "tests/unit/check.h"

/* A guest that ticks every 4 ms, and last did at 1 s. */
static Ticks guest(void)
{
    Ticks ticks = {.period_ns = 4 * NS_PER_MS};
    assert_false(
        stall_recognize(&ticks, &(TickedGap){NS_PER_S, 8 * NS_PER_US, true, 4 * NS_PER_MS}));
    return ticks;
}

static bool stall(Ticks *ticks, int64_t start_us, int64_t length_us, int64_t system_ticks)
{
    return stall_recognize(ticks,
                           &(TickedGap){NS_PER_S + start_us * NS_PER_US, length_us * NS_PER_US,
                                        .system_ns = system_ticks * 4 * NS_PER_MS});
}

TEST(a_gap_that_held_up_a_tick_is_a_stall_only_in_a_guest)
{
    Ticks ticks = guest();
    assert_true(stall(&ticks, 3000, 1500, 0));
    assert_false(stall(&(Ticks){0}, 3000, 50000, 0));
}

TEST(interrupt_work_is_not_a_stall)
{
    Ticks ticks = guest();
    assert_false(stall(&ticks, 3000, 1500, 1));  /* a tick found it */
    assert_false(stall(&ticks, 7990, 2000, 0));  /* a tick set it off */
    assert_false(stall(&ticks, 12500, 3000, 0)); /* between two ticks */
}

TEST(a_long_gap_is_work_only_if_ticks_found_it_throughout)
{
    Ticks ticks = guest();
    assert_false(stall(&ticks, 1000, 30000, 7));
    assert_true(stall(&ticks, 41000, 30000, 1));
}

TEST(an_old_phase_is_not_relied_on)
{
    Ticks ticks = guest();
    assert_false(stall(&ticks, 1003000, 1500, 0));
    assert_true(stall(&ticks, 1010000, 4300, 0));
}

TEST(a_stall_vouches_for_no_more_than_its_own_length)
{
    Ticks ticks = guest();
    assert_true(stall(&ticks, 2000, 5000, 0));
    assert_true(stall(&ticks, 8000, 3000, 0));
    assert_false(stall(&ticks, 12000, 3000, 0));
    assert_false(stall(&ticks, 19000, 1500, 1));
    assert_false(stall(&ticks, 24000, 1000, 0));
}

TEST(a_rescue_has_the_exact_length_or_period)
{
    int64_t last_ns = 0;
    assert_true(rescue_suspected(951 * NS_PER_MS, 10 * NS_PER_S, &last_ns));
    assert_false(rescue_suspected(930 * NS_PER_MS, 20 * NS_PER_S, &last_ns));
    assert_true(rescue_suspected(930 * NS_PER_MS, 21 * NS_PER_S, &last_ns));
    assert_false(rescue_suspected(500 * NS_PER_MS, 22 * NS_PER_S, &last_ns));
}

int main(void)
{
    RUN(CASE(a_rescue_has_the_exact_length_or_period),
        CASE(a_gap_that_held_up_a_tick_is_a_stall_only_in_a_guest),
        CASE(interrupt_work_is_not_a_stall),
        CASE(a_long_gap_is_work_only_if_ticks_found_it_throughout),
        CASE(an_old_phase_is_not_relied_on), CASE(a_stall_vouches_for_no_more_than_its_own_length));
}
