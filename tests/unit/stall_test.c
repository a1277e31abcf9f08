/* Which long gaps are the hypervisor's. */
#include "burner/stall.h"
#include "common/clock.h"
#include "tests/unit/check.h"

/* A guest that ticks every 4 ms, and last did at 1 s. */
static Ticks guest(void)
{
    Ticks ticks = {.period_ns = 4 * NS_PER_MS};
    assert_false(stall_recognize(&ticks, &(TickedGap){NS_PER_S, 8 * NS_PER_US, true, true}));
    return ticks;
}

static bool stall(Ticks *ticks, int64_t start_us, int64_t length_us, bool system_tick)
{
    return stall_recognize(ticks, &(TickedGap){NS_PER_S + start_us * NS_PER_US,
                                               length_us * NS_PER_US, .system_tick = system_tick});
}

TEST(a_gap_that_held_up_a_tick_is_a_stall_only_in_a_guest)
{
    Ticks ticks = guest();
    assert_true(stall(&ticks, 3000, 1500, false));
    assert_false(stall(&(Ticks){0}, 3000, 50000, false));
}

TEST(interrupt_work_is_not_a_stall)
{
    Ticks ticks = guest();
    assert_false(stall(&ticks, 3000, 1500, true));   /* a tick found it */
    assert_false(stall(&ticks, 7990, 2000, false));  /* a tick set it off */
    assert_false(stall(&ticks, 12500, 3000, false)); /* between two ticks */
}

TEST(an_old_phase_is_not_relied_on)
{
    Ticks ticks = guest();
    assert_false(stall(&ticks, 1003000, 1500, false));
    assert_true(stall(&ticks, 1010000, 4300, false));
}

TEST(a_stall_vouches_for_no_more_than_its_own_length)
{
    Ticks ticks = guest();
    assert_true(stall(&ticks, 2000, 5000, false));
    assert_true(stall(&ticks, 8000, 3000, false));
    assert_false(stall(&ticks, 12000, 3000, false));
    assert_false(stall(&ticks, 19000, 1500, true));
    assert_false(stall(&ticks, 24000, 1000, false));
}

int main(void)
{
    RUN(CASE(a_gap_that_held_up_a_tick_is_a_stall_only_in_a_guest),
        CASE(interrupt_work_is_not_a_stall), CASE(an_old_phase_is_not_relied_on),
        CASE(a_stall_vouches_for_no_more_than_its_own_length));
}
