#include "burner/policy/account.h"

#include "burner/policy/backoff.h"
#include "common/base.h"
#include "common/clock.h"

/* An audit is three system calls, about 2 us. This spacing keeps it under 0.5% of a storm. */
#define AUDIT_SPACING_NS (500 * NS_PER_US)

/* A nohz_full CPU has no tick to prompt an audit, and readers need the ticked clocks as fresh as
 * /proc/stat. */
#define AUDIT_AT_LEAST_EVERY_NS (10 * NS_PER_MS)

/* The wall clock and the CPU clock are read this far apart. */
#define CLOCK_SKEW_NS NS_PER_US

/*
 * A host's interrupt takes 1 to 30 us. In a longer gap the host ran something else, which its steal
 * clock reports, even where this kernel leaves steal on the burner's CPU clock as Debian's does.
 */
#define LONGEST_HOST_INTERRUPT_NS (50 * NS_PER_US)

/* More than any operation takes undisturbed on real hardware. Prices only fall from here. */
#define OPENING_PRICE_NS (10 * NS_PER_US)

static void post(const Account *account, Tally tally, int64_t amount_ns)
{
    counter_add(&account->slot->tally[tally], amount_ns);
}

Account account_open(Slot *slot, int64_t tick_period_ns)
{
    Account account = {.slot = slot, .tick_period_ns = tick_period_ns};
    for (int kind = 0; kind < OVERHEAD_KINDS; kind++)
        account.price_ns[kind] = OPENING_PRICE_NS;
    return account;
}

void account_restart(Account *account, Clocks clocks)
{
    account->audited = clocks;
    account->batch = (Batch){0};
}

Event account_gap(Account *account, Gap gap)
{
    Batch *batch = &account->batch;
    account->detector_works |= gap.interrupted;
    if (account->detector_works && !gap.interrupted) {
        bool brief = gap.length_ns <= LONGEST_HOST_INTERRUPT_NS;
        *(brief ? &batch->brief_quiet_ns : &batch->long_quiet_ns) += gap.length_ns;
        post(account, TALLY_QUIET_NS, gap.length_ns);
        post(account, TALLY_QUIET_REPORTED_NS, brief ? 0 : gap.length_ns);
        return EVENT_NONE;
    }
    batch->interrupts++;
    if (gap.switched) {
        batch->switched = true;
        batch->unexplained_ns += gap.length_ns;
        return EVENT_SWITCH;
    }
    batch->interrupted_ns += gap.length_ns;
    post(account, TALLY_IRQ_NS, gap.length_ns);
    return EVENT_INTERRUPT;
}

/*
 * The price is the least that the operation has ever taken, so no load can raise it. As with a step
 * of the hot loop, an excess too short to be an interrupt is only a cold cache.
 */
int64_t account_overhead(Account *account, Overhead kind, int64_t took_ns)
{
    int64_t price_ns = account->price_ns[kind] = MIN(account->price_ns[kind], took_ns);
    int64_t lost_ns = took_ns - price_ns < SHORTEST_GAP_NS ? 0 : took_ns - price_ns;
    post(account, TALLY_SOAKED_NS, took_ns - lost_ns);
    account->batch.unexplained_ns += lost_ns;
    return lost_ns;
}

void account_sleep(Account *account, int64_t slept_ns)
{
    account->batch.switched = true;
    account->batch.slept_ns += slept_ns;
    post(account, TALLY_SLEPT_NS, slept_ns);
    if (slept_ns >= SHORTEST_SLICE_NS)
        post(account, TALLY_LONG_SLEPT_NS, slept_ns);
}

bool account_audit_due(const Account *account, int64_t wall_ns)
{
    return wall_ns - account->audited.wall_ns >=
           (account->batch.interrupts ? AUDIT_SPACING_NS : AUDIT_AT_LEAST_EVERY_NS);
}

/* Time off the burner's clock in gaps with no switch: steal, or interrupts accounted apart. */
static void post_off_clock(const Account *account, int64_t off_ns)
{
    const Batch *batch = &account->batch;
    off_ns = MAX(off_ns - batch->long_quiet_ns, 0);
    /* It lies in the quiet gaps if it fits there. */
    int64_t irq_ns = off_ns <= batch->brief_quiet_ns ? 0 : MIN(off_ns, batch->interrupted_ns);
    post(account, TALLY_IRQ_OFF_CLOCK_NS, irq_ns);
    post(account, TALLY_QUIET_REPORTED_NS, MIN(off_ns - irq_ns, batch->brief_quiet_ns));
}

/* A tick charges about one period. With nohz_full it charges nothing, and only its timing tells. */
static bool held_a_tick(const Account *account, Clocks clocks)
{
    int64_t period_ns = account->tick_period_ns;
    return 2 * llabs(clocks.ticked_all_ns - account->audited.ticked_all_ns - period_ns) <
               period_ns ||
           llabs(clocks.wall_ns - account->audited.wall_ns - period_ns) < SPIN_NS;
}

/* Other timers can fall due with a tick and share its interrupt. Ticks alone cost much alike. */
static void post_tick(Account *account, int64_t cost_ns)
{
    post(account, TALLY_TICK_COST_NS, MIN(cost_ns, 2 * account->last_tick_ns));
    post(account, TALLY_TICK_SPAN_NS, account->last_tick_ns ? account->tick_period_ns : 0);
    account->last_tick_ns = cost_ns;
}

bool account_audit(Account *account, Clocks clocks)
{
    const Batch *batch = &account->batch;
    const Clocks *before = &account->audited;
    int64_t off_ns = (clocks.wall_ns - before->wall_ns) - (clocks.cpu_ns - before->cpu_ns);
    off_ns = MAX(off_ns - batch->slept_ns, MIN(off_ns, 0));
    /* Other tasks run off our clock. What is left on it is the interrupts and switches. */
    if (off_ns < batch->unexplained_ns)
        post(account, TALLY_IRQ_NS, batch->unexplained_ns - off_ns);
    else if (off_ns - batch->unexplained_ns > CLOCK_SKEW_NS)
        post_off_clock(account, off_ns - batch->unexplained_ns);

    post(account, TALLY_TICKED_USER_NS, clocks.ticked_user_ns - before->ticked_user_ns);
    post(account, TALLY_TICKED_ALL_NS, clocks.ticked_all_ns - before->ticked_all_ns);
    /* On PREEMPT_RT, a thread does the lesser part of each tick's work. */
    bool no_task = 2 * off_ns <= batch->unexplained_ns;
    bool tick_alone =
        batch->interrupts == 1 && (!batch->switched || no_task) && held_a_tick(account, clocks);
    if (tick_alone)
        post_tick(account, batch->interrupted_ns + (no_task ? batch->unexplained_ns : 0));
    account_restart(account, clocks);
    return tick_alone;
}
