/* Polling to a deadline:  for (Wait wait = wait_up_to(ns); !done() && wait_more(&wait);) ... */
#pragma once

#include "common/base.h"
#include "common/clock.h"

typedef struct {
    int64_t start_ns, limit_ns;
} Wait;

static inline Wait wait_up_to(int64_t limit_ns)
{
    return (Wait){now_ns(), limit_ns};
}

static inline int64_t wait_so_far_ns(const Wait *wait)
{
    return now_ns() - wait->start_ns;
}

/* False once time is up. Else sleeps, for a small part of the time so far. */
static inline bool wait_more(const Wait *wait)
{
    int64_t waited_ns = wait_so_far_ns(wait);
    if (waited_ns > wait->limit_ns)
        return false;
    sleep_ns(MIN(100 * NS_PER_US + waited_ns / 16, 5 * NS_PER_MS));
    return true;
}
