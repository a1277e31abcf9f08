/* Backing off, by scripts of outcomes and the step that must follow each. */
#include "burner/policy/backoff.h"
#include "tests/unit/check.h"

typedef struct {
    int64_t after_us; /* since the line before */
    Event event;
    int64_t waited_us, others;
    Step next;
} Line;

static int64_t clock_now_ns = 100 * NS_PER_S;

static Step feed(Backoff *backoff, Line line)
{
    clock_now_ns += (line.after_us + line.waited_us) * NS_PER_US;
    return backoff_next(
        backoff, (Outcome){clock_now_ns, line.event, line.waited_us * NS_PER_US, line.others});
}

static void play(Backoff *backoff, const Line *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (feed(backoff, lines[i]) != lines[i].next)
            fail_msg("line %zu led to step %d", i + 1, backoff->step);
}

#define PLAY(backoff, ...)                                                                         \
    play(backoff, (const Line[]){__VA_ARGS__}, COUNT_OF(((const Line[]){__VA_ARGS__})))
#define NOBODY(step)                                                                               \
    {                                                                                              \
        .next = (step)                                                                             \
    }

TEST(a_tick_never_leads_to_a_machine_wide_file)
{
    for (int idle_group = 0; idle_group < 2; idle_group++)
        PLAY(&(Backoff){idle_group}, {4000, EVENT_TICK, .next = STEP_YIELD}, NOBODY(STEP_SPIN),
             {200, .next = STEP_SPIN});
}

TEST(in_an_idle_group_a_storm_costs_only_spaced_yields)
{
    PLAY(&(Backoff){true}, {10, EVENT_INTERRUPT, .next = STEP_YIELD}, NOBODY(STEP_SPIN),
         {10, EVENT_SWITCH, 15, .next = STEP_SPIN}, {10, EVENT_INTERRUPT, .next = STEP_SPIN},
         {200, .next = STEP_YIELD}, NOBODY(STEP_SPIN), {10, EVENT_SWITCH, 15, .next = STEP_SPIN});
}

TEST(there_it_yields_until_nobody_takes_the_cpu)
{
    PLAY(&(Backoff){true}, {300, EVENT_SWITCH, 15, .next = STEP_YIELD},
         {.waited_us = 15, .next = STEP_YIELD}, {.waited_us = 15, .next = STEP_YIELD},
         NOBODY(STEP_SPIN));
}

TEST(a_task_that_may_have_been_preempted_gets_its_cpu_back)
{
    PLAY(&(Backoff){true}, {10, EVENT_SWITCH, 3000, .next = STEP_YIELD},
         NOBODY(STEP_COUNT_RUNNABLE), {.others = 1, .next = STEP_SLEEP},
         {.waited_us = 2000, .next = STEP_YIELD}, NOBODY(STEP_COUNT_RUNNABLE), NOBODY(STEP_SPIN));
}

TEST(elsewhere_any_interrupt_may_bring_a_waiter_and_a_workload_is_watched)
{
    Backoff backoff = {false};
    for (int burst = 0; burst < 2; burst++)
        PLAY(&backoff, {2000, EVENT_INTERRUPT, .next = STEP_YIELD}, NOBODY(STEP_COUNT_RUNNABLE),
             {.others = 1, .next = STEP_SLEEP}, {.waited_us = 2, .next = STEP_YIELD},
             NOBODY(STEP_COUNT_RUNNABLE), NOBODY(STEP_SPIN), {200, .next = STEP_YIELD},
             NOBODY(burst ? STEP_COUNT_RUNNABLE : STEP_SPIN));
    PLAY(&backoff, {.others = 1, .next = STEP_SLEEP}, NOBODY(STEP_SPIN), {200, .next = STEP_YIELD},
         NOBODY(STEP_COUNT_RUNNABLE), {.others = 1, .next = STEP_SPIN}, {50000, .next = STEP_SPIN});
}

TEST(sleeps_grow_behind_a_task_that_never_blocks)
{
    Backoff backoff = {false};
    feed(&backoff, (Line){10, EVENT_SWITCH, 3000});
    for (int hit = 0; hit < 1000; hit++) {
        PLAY(&backoff, {.waited_us = hit % 2 ? 3000 : 0, .next = STEP_COUNT_RUNNABLE},
             {.others = 1, .next = STEP_SLEEP});
        assert_true(hit < 3 ? backoff.sleep_ns == 10 * NS_PER_US
                            : backoff.sleep_ns >= 100 * NS_PER_US);
        PLAY(&backoff, {.waited_us = hit % 2 ? 20 : 3000, .next = STEP_YIELD});
    }
    assert_int_equal(backoff.sleep_ns, 40 * NS_PER_MS);
}

/* Each sleep ends with a short wait that is no task's. */
static int sleeps_in_a_second(Backoff backoff, int64_t interrupt_every_us)
{
    int sleeps = 0;
    for (int64_t end_ns = clock_now_ns + NS_PER_S; clock_now_ns < end_ns;) {
        bool sleeping = backoff.step == STEP_SLEEP;
        sleeps += sleeping;
        feed(&backoff, backoff.step == STEP_SPIN
                           ? (Line){interrupt_every_us, EVENT_INTERRUPT}
                           : (Line){.waited_us = sleeping && sleeps > 1 ? 9 : 0, .others = 1});
    }
    return sleeps;
}

TEST(softirqs_and_ktimers_are_not_taken_for_waiters)
{
    assert_in_range(sleeps_in_a_second((Backoff){false}, 10), 20, 100);
    assert_in_range(sleeps_in_a_second((Backoff){.wakes_by_thread = true}, 1000), 20, 100);
}

TEST(a_pause_ends_when_one_more_task_is_runnable)
{
    Backoff backoff = {true};
    for (int round = 0; round < 100; round++) {
        PLAY(&backoff, {10, EVENT_SWITCH, 1000, .next = STEP_YIELD}, NOBODY(STEP_COUNT_RUNNABLE));
        if (feed(&backoff, (Line){.others = 1}) == STEP_SLEEP)
            PLAY(&backoff, NOBODY(STEP_SPIN));
    }
    assert_true(backoff.misses < 40);
    PLAY(&backoff, {10, EVENT_SWITCH, 1000, .next = STEP_YIELD}, NOBODY(STEP_COUNT_RUNNABLE),
         {.others = 2, .next = STEP_SLEEP});
}

/* Whether a second of tasks, one in each period, drives the burner into retreat. */
static bool retreats(Backoff backoff, Event announced_by, int64_t period_us)
{
    for (int64_t round = 0; round < 1000000 / period_us; round++) {
        feed(&backoff, (Line){period_us - 400, EVENT_SWITCH, 10});
        while (backoff.step != STEP_SPIN)
            feed(&backoff, (Line){0});
        feed(&backoff, (Line){200, announced_by});
        for (bool waiting = true; backoff.step != STEP_SPIN; waiting = false)
            if (feed(&backoff, (Line){5, .waited_us = waiting ? 190 : 0}) == STEP_RETREAT)
                return true;
    }
    return false;
}

TEST(a_burner_retreats_only_from_tasks_that_it_really_delays)
{
    assert_true(retreats((Backoff){false}, EVENT_NONE, 1000));
    assert_false(retreats((Backoff){false}, EVENT_NONE, 50003));
    assert_false(retreats((Backoff){false}, EVENT_INTERRUPT, 1000));
    assert_false(retreats((Backoff){true}, EVENT_INTERRUPT, 1000));
}

TEST(so_it_does_when_tasks_share_a_cpu_beside_a_burner_or_another_retreats)
{
    Backoff backoff = {false};
    for (int round = 0; round < 3; round++) {
        PLAY(&backoff, {10, EVENT_SWITCH, 4000, .next = STEP_YIELD}, NOBODY(STEP_COUNT_RUNNABLE));
        Outcome counted = {clock_now_ns, .others = 2, .stacked = true};
        assert_int_equal(backoff_next(&backoff, counted), round < 2 ? STEP_SLEEP : STEP_RETREAT);
        PLAY(&backoff, NOBODY(STEP_SPIN));
    }
    assert_int_equal(backoff_next(&backoff, (Outcome){clock_now_ns, .retreat_ns = 5000}),
                     STEP_RETREAT);
    assert_int_equal(backoff.sleep_ns, 5000);
}

TEST(and_when_threads_come_so_fast_that_it_never_gets_back_to_spinning)
{
    Backoff backoff = {false};
    feed(&backoff, (Line){10, EVENT_SWITCH, 130});
    int probes = 0;
    for (; probes < 10 && backoff.step == STEP_YIELD; probes++) {
        PLAY(&backoff, NOBODY(STEP_COUNT_RUNNABLE), {.others = 1, .next = STEP_SLEEP});
        feed(&backoff, (Line){30, .waited_us = 130});
    }
    assert_int_equal(backoff.step, STEP_RETREAT);
}

TEST(retreats_grow_while_their_cause_stays)
{
    Backoff backoff = {false};
    const int64_t lengths_us[] = {3906, 62500, 1000000, 1000000, 3906};
    for (size_t i = 0; i < COUNT_OF(lengths_us); i++) {
        backoff.retreat.debt_ns = NS_PER_S;
        PLAY(&backoff, {i < 4 ? 3000 : 5000000, .next = STEP_RETREAT});
        assert_int_equal(backoff.sleep_ns / NS_PER_US, lengths_us[i]);
        PLAY(&backoff, {lengths_us[i], .next = STEP_SPIN});
    }
}

TEST(the_fair_servers_offer_is_declined)
{
    static const struct {
        int64_t first_ms, second_ms;
        Step first, second;
    } cases[] = {{952, 300, STEP_AWAIT_IDLE, STEP_SLEEP},
                 {910, 996, STEP_SLEEP, STEP_AWAIT_IDLE},
                 {1500, 910, STEP_SLEEP, STEP_SLEEP}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        PLAY(&(Backoff){true}, {10, EVENT_SWITCH, cases[i].first_ms * 1000, .next = STEP_YIELD},
             NOBODY(STEP_COUNT_RUNNABLE), {.others = 1, .next = cases[i].first}, NOBODY(STEP_SPIN),
             {10, EVENT_SWITCH, cases[i].second_ms * 1000, .next = STEP_YIELD},
             NOBODY(STEP_COUNT_RUNNABLE), {.others = 1, .next = cases[i].second});
}

int main(void)
{
    RUN(CASE(a_tick_never_leads_to_a_machine_wide_file),
        CASE(in_an_idle_group_a_storm_costs_only_spaced_yields),
        CASE(there_it_yields_until_nobody_takes_the_cpu),
        CASE(a_task_that_may_have_been_preempted_gets_its_cpu_back),
        CASE(elsewhere_any_interrupt_may_bring_a_waiter_and_a_workload_is_watched),
        CASE(sleeps_grow_behind_a_task_that_never_blocks),
        CASE(softirqs_and_ktimers_are_not_taken_for_waiters),
        CASE(a_pause_ends_when_one_more_task_is_runnable),
        CASE(a_burner_retreats_only_from_tasks_that_it_really_delays),
        CASE(so_it_does_when_tasks_share_a_cpu_beside_a_burner_or_another_retreats),
        CASE(and_when_threads_come_so_fast_that_it_never_gets_back_to_spinning),
        CASE(retreats_grow_while_their_cause_stays), CASE(the_fair_servers_offer_is_declined));
}
