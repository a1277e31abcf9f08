/* A known load: bursts of spinning on a fixed grid of CLOCK_MONOTONIC, as the timer tick has. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t period_ns;
    int64_t busy_ns;  /* in each period; all of it never sleeps */
    int64_t phase_ns; /* from a multiple of the period to the burst's start */
} Load;

/* The timer tick's period. Ticks fall on its multiples, unless the kernel boots with skew_tick. */
int64_t load_tick_ns(void);

/* Runs until CLOCK_MONOTONIC reaches `end_ns`. */
void load_run(const Load *load, int64_t end_ns);
