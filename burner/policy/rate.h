/* The length of a cycle, kept true to the kernel's clock across migration, suspend and stalls. */
#pragma once

#include <stdint.h>

enum { RATE_SHIFT = 32 };

/* The cycle counter and the kernel's clock at one moment. */
typedef struct {
    uint64_t cycles;
    int64_t ns;
} Instant;

/* Nanoseconds a cycle, with RATE_SHIFT bits after the point. */
typedef struct {
    uint64_t value;
    uint64_t recent[2];
} Rate;

Rate rate_between(Instant start, Instant end);

/* Takes the median of this span and the two before it, so that one spoilt span changes nothing. */
void rate_follow(Rate *rate, Instant start, Instant end);

static inline int64_t rate_to_ns(const Rate *rate, uint64_t cycles)
{
    __extension__ unsigned __int128 ns = (unsigned __int128)cycles * rate->value >> RATE_SHIFT;
    return ns > INT64_MAX ? INT64_MAX : (int64_t)ns;
}

/* For up to 4 s. */
static inline uint64_t rate_to_cycles(const Rate *rate, int64_t ns)
{
    return ((uint64_t)ns << RATE_SHIFT) / rate->value;
}
