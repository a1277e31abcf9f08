/* A known load: bursts of spinning on a fixed grid of CLOCK_MONOTONIC, as the timer tick has. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t period_ns;
    int64_t busy_ns;  /* in each period; all of it never sleeps */
    int64_t phase_ns; /* from a multiple of the period to the burst's start */
    bool storm;       /* in place of spinning, set thousands of timers that fall due together */
} Load;

/* Runs until CLOCK_MONOTONIC reaches `end_ns`. */
void load_run(const Load *load, int64_t end_ns);
