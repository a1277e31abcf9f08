/*
 * When a burner gets out of the way of a task that the scheduler would make wait for it.
 *
 * Priorities hold only inside one scheduling group, but sleeping works everywhere. A burner that
 * wakes never preempts, so after a probe sleep of a few microseconds it queues behind whoever was
 * waiting, and is back the moment that task blocks. docs/design.md has the diagram of these steps.
 */
#pragma once

#include "burner/policy/account.h"
#include "burner/policy/retreat.h"
#include "common/clock.h"

/* The scheduler's base slice is 0.7 ms or more, so a shorter run was not ended by preemption. */
#define SHORTEST_SLICE_NS (500 * NS_PER_US)

/* An idle CPU ends a short sleep no later than this. */
#define SLOWEST_WAKE_NS (200 * NS_PER_US)

typedef enum {
    STEP_SPIN,
    STEP_YIELD,
    STEP_COUNT_RUNNABLE,
    STEP_SLEEP,
    STEP_RETREAT,    /* tasks wait too much for us: sleep, and leave the reading to the kernel */
    STEP_AWAIT_IDLE, /* decline the fair server: sleep until the CPU has idled */
} Step;

/* The outcome of the last step. */
typedef struct {
    int64_t now_ns;
    Event event;        /* of a spin */
    int64_t waited_ns;  /* for the CPU, behind another task: in a spin, a yield or a sleep */
    int64_t others;     /* counted: runnable tasks on all CPUs, burners apart */
    bool stacked;       /* some of them share a CPU, while another CPU runs its burner */
    int64_t retreat_ns; /* what is left of another burner's retreat */
} Outcome;

/* Starts zeroed, but for the first two. Times are on a clock that is far from 0. */
typedef struct {
    bool always_preempted; /* as in an idle cgroup, by every task that wakes */
    bool wakes_by_thread;  /* PREEMPT_RT: a thread fires our timer */
    Step step;             /* the one to take now */
    int64_t sleep_ns;      /* its length, for STEP_SLEEP and STEP_RETREAT */

    Event event;       /* the weightiest since the last yield */
    int64_t waited_ns; /* and the longest wait */
    int64_t others;
    int64_t others_elsewhere; /* the most that were counted before a miss */
    uint32_t hits, misses;    /* sleeps in a row that found a waiter, or nobody */
    bool made_way;            /* for a waiter, since the last spin */
    int64_t yielded_at_ns, made_way_at_ns, task_ran_at_ns, starved_at_ns;
    int64_t free_at_ns; /* until when no task can have been waiting */
    Retreat retreat;
    int64_t interrupted_at_ns, storm_at_ns;
    int64_t contested_until_ns, paused_until_ns;
} Backoff;

/* Chooses the next step, and leaves it in backoff->step too. */
Step backoff_next(Backoff *backoff, Outcome outcome);

/* Whether a wait at the end of a sleep shows that a task wanted the CPU. */
bool backoff_found_waiter(const Backoff *backoff, int64_t waited_ns, int64_t now_ns);
