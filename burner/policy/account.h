/*
 * The account of a burner's time: which tally each gap and each piece of its own work belongs to.
 *
 * How much was lost is settled at once, from the cycle counter alone. Who had the time is refined
 * later by an audit, which compares many gaps at a time with the burner's CPU clock.
 */
#pragma once

#include "common/segment/slot.h"

#include <stdbool.h>

/* No interrupt is shorter than this, and few cache misses are longer. */
enum { SHORTEST_GAP_NS = 400 };

/* A step of the hot loop that took too long, and what the two detectors said after it. */
typedef struct {
    int64_t length_ns;
    bool interrupted; /* this kernel took an interrupt */
    bool switched;    /* and may have run another task */
} Gap;

/* What ended a spin, by rising chance that a task now waits for the CPU. */
typedef enum { EVENT_NONE, EVENT_TICK, EVENT_INTERRUPT, EVENT_SWITCH } Event;

/* The burner's own work between spins. Interrupts that land in it leave no gap. */
typedef enum {
    OVERHEAD_BOOKKEEPING,
    OVERHEAD_AUDIT,
    OVERHEAD_YIELD,
    OVERHEAD_COUNT_RUNNABLE,
    OVERHEAD_PROBE,
    OVERHEAD_LONG_SLEEP,
    OVERHEAD_KINDS
} Overhead;

typedef struct {
    int64_t wall_ns;
    int64_t cpu_ns;                        /* the burner's exact CPU clock */
    int64_t ticked_user_ns, ticked_all_ns; /* what tick sampling has charged to it */
} Clocks;

/* The time since the last audit, apart from what the burner soaked. */
typedef struct {
    int64_t brief_quiet_ns, long_quiet_ns; /* gaps with no interrupt */
    int64_t interrupted_ns;                /* gaps with an interrupt and no switch */
    int64_t unexplained_ns;                /* gaps with a switch, and overhead beyond its price */
    int64_t slept_ns;
    uint32_t interrupts;
    bool switched;
} Batch;

typedef struct {
    Slot *slot;
    int64_t tick_period_ns;
    int64_t price_ns[OVERHEAD_KINDS];
    bool detector_works;  /* an interrupt has been detected, so a gap without one means something */
    int64_t last_tick_ns; /* what the latest tick cost */
    Clocks audited;
    Batch batch;
} Account;

Account account_open(Slot *slot, int64_t tick_period_ns);

/* Forgets the time before `clocks`, which the reader then takes for other tasks or for idling. */
void account_restart(Account *account, Clocks clocks);

Event account_gap(Account *account, Gap gap);

/* Credits the operation's fixed price as soaked time. Returns the rest, which is lost time. */
int64_t account_overhead(Account *account, Overhead kind, int64_t took_ns);

/* `slept_ns` is the part of a sleep in which the CPU was free. */
void account_sleep(Account *account, int64_t slept_ns);

bool account_audit_due(const Account *account, int64_t wall_ns);

/* Closes the batch. True if its only interrupt was the timer tick. */
bool account_audit(Account *account, Clocks clocks);
