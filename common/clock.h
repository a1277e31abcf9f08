/* Time as signed nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * NS_PER_S + time.tv_nsec;
}

/* The clock that burners and readers measure with: NTP neither steps nor slews it. */
static inline int64_t now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC_RAW);
}

/* Timer ticks fall on its multiples of CLOCK_MONOTONIC, unless the kernel boots with skew_tick. */
static inline int64_t tick_period_ns(void)
{
    struct timespec resolution = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
    return resolution.tv_nsec;
}

static inline double to_seconds(int64_t ns)
{
    return (double)ns / (double)NS_PER_S;
}

/* As the formats write times. */
static inline int64_t whole_us(int64_t ns)
{
    return ns - ns % NS_PER_US;
}

static inline struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S};
}

static inline void sleep_ns(int64_t ns)
{
    struct timespec time = to_timespec(ns);
    nanosleep(&time, NULL);
}

/* On CLOCK_MONOTONIC. */
static inline void sleep_until(int64_t until_ns)
{
    struct timespec until = to_timespec(until_ns);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}
