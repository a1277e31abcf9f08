/* Which tally gets each gap, by tables of what a burner observes. */
#include "burner/policy/account.h"
#include "common/clock.h"
#include "tests/unit/check.h"

#define TICK_NS (4 * NS_PER_MS)

static Slot slot;

static Account fresh(void)
{
    memset(&slot, 0, sizeof slot);
    Account account = account_open(&slot, TICK_NS);
    account.detector_works = true;
    return account;
}

static int64_t tally_us(Tally tally)
{
    return (int64_t)counter_get(&slot.tally[tally]) / NS_PER_US;
}

static bool audit(Account *account, int64_t off_clock_us, int64_t ticked_ns)
{
    Clocks clocks = account->audited;
    clocks.wall_ns += NS_PER_S;
    clocks.cpu_ns += NS_PER_S - off_clock_us * NS_PER_US;
    clocks.ticked_all_ns += ticked_ns;
    return account_audit(account, clocks);
}

TEST(one_gap_and_its_audit)
{
    static const struct {
        const char *name;
        int64_t length_us;
        bool interrupted, switched;
        int32_t off_clock_us;
        Event event;
        int64_t irq_us, irq_off_clock_us, quiet_us, quiet_reported_us;
    } cases[] = {
        {"an interrupt", 8, true, false, 0, EVENT_INTERRUPT, 8, 0, 0, 0},
        {"a long one is no stall", 30000, true, false, 0, EVENT_INTERRUPT, 30000, 0, 0, 0},
        {"a task and its wake-up", 2010, true, true, 2000, EVENT_SWITCH, 10, 0, 0, 0},
        {"a false alarm of a switch", 20, true, true, 0, EVENT_SWITCH, 20, 0, 0, 0},
        {"a host interrupt", 9, false, false, 0, EVENT_NONE, 0, 0, 9, 0},
        {"brief reported steal", 30, false, false, 28, EVENT_NONE, 0, 0, 30, 28},
        {"steal left on the clock", 900, false, false, 0, EVENT_NONE, 0, 0, 900, 900},
        {"steal off the clock", 900, false, false, 895, EVENT_NONE, 0, 0, 900, 900},
        {"a stall", 100020, true, false, 100000, EVENT_INTERRUPT, 100020, 100000, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        print_message("%s\n", cases[i].name);
        Account account = fresh();
        Gap gap = {cases[i].length_us * NS_PER_US, cases[i].interrupted, cases[i].switched};
        assert_int_equal(account_gap(&account, gap), cases[i].event);
        audit(&account, cases[i].off_clock_us, 0);
        assert_int_equal(tally_us(TALLY_IRQ_NS), cases[i].irq_us);
        assert_int_equal(tally_us(TALLY_IRQ_OFF_CLOCK_NS), cases[i].irq_off_clock_us);
        assert_int_equal(tally_us(TALLY_QUIET_NS), cases[i].quiet_us);
        assert_int_equal(tally_us(TALLY_QUIET_REPORTED_NS), cases[i].quiet_reported_us);
        assert_int_equal(tally_us(TALLY_SOAKED_NS), 0);
    }
}

TEST(a_detector_that_never_tripped_proves_no_steal)
{
    Account account = fresh();
    account.detector_works = false;
    assert_int_equal(account_gap(&account, (Gap){9000}), EVENT_INTERRUPT);
    account_gap(&account, (Gap){9000, .interrupted = true});
    assert_int_equal(account_gap(&account, (Gap){9000}), EVENT_NONE);
    assert_int_equal(tally_us(TALLY_IRQ_NS), 18);
}

TEST(no_load_raises_a_price)
{
    Account account = fresh();
    assert_int_equal(account_overhead(&account, OVERHEAD_AUDIT, 1000), 0);
    assert_int_equal(account_overhead(&account, OVERHEAD_AUDIT, 1300), 0);
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        int64_t interrupt_ns = SHORTEST_GAP_NS + random_below(50 * NS_PER_US);
        assert_int_equal(account_overhead(&account, OVERHEAD_AUDIT, 1000 + interrupt_ns),
                         interrupt_ns);
    }
    assert_int_equal(tally_us(TALLY_SOAKED_NS), 2 + PROPERTY_ROUNDS);
}

TEST(a_task_that_ran_in_the_first_yield_is_not_soaked_time)
{
    Account account = fresh();
    account_overhead(&account, OVERHEAD_YIELD, 3 * NS_PER_MS);
    audit(&account, 2985, 0);
    assert_int_equal(tally_us(TALLY_SOAKED_NS), 10);
    assert_int_equal(tally_us(TALLY_IRQ_NS), 5);
}

TEST(a_storm_is_audited_rarely_and_a_tickless_cpu_at_all)
{
    Account account = fresh();
    assert_false(account_audit_due(&account, 5 * NS_PER_MS));
    assert_true(account_audit_due(&account, 20 * NS_PER_MS));
    account_gap(&account, (Gap){5000, true});
    assert_false(account_audit_due(&account, 100 * NS_PER_US));
    assert_true(account_audit_due(&account, NS_PER_MS));
}

TEST(only_a_lone_tick_counts_as_one_and_a_timer_cannot_ride_on_it)
{
    Account account = fresh();
    const int64_t costs_us[] = {20, 20, 900, 20};
    for (size_t i = 0; i < COUNT_OF(costs_us); i++) {
        account_gap(&account, (Gap){costs_us[i] * NS_PER_US, true});
        assert_true(audit(&account, 0, TICK_NS));
    }
    assert_int_equal(tally_us(TALLY_TICK_COST_NS), 80);
    account_gap(&account, (Gap){5000, true});
    assert_false(audit(&account, 0, 0));
    account_gap(&account, (Gap){5000, true});
    account_gap(&account, (Gap){5000, true});
    assert_false(audit(&account, 0, TICK_NS));
    account_gap(&account, (Gap){500000, true, true});
    assert_false(audit(&account, 480, TICK_NS));
    assert_int_equal(tally_us(TALLY_TICK_COST_NS), 80);
    account_gap(&account, (Gap){30000, true, true}); /* PREEMPT_RT */
    assert_true(audit(&account, 8, TICK_NS));
    assert_int_equal(tally_us(TALLY_TICK_COST_NS), 110);
}

int main(void)
{
    RUN(CASE(one_gap_and_its_audit), CASE(a_detector_that_never_tripped_proves_no_steal),
        CASE(no_load_raises_a_price), CASE(a_task_that_ran_in_the_first_yield_is_not_soaked_time),
        CASE(a_storm_is_audited_rarely_and_a_tickless_cpu_at_all),
        CASE(only_a_lone_tick_counts_as_one_and_a_timer_cannot_ride_on_it));
}
