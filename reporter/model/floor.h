/*
 * The idle floor: what a burner loses on a CPU where nothing is going on.
 *
 * That is the timer tick, which an idle CPU would not even take, and a little housekeeping that
 * comes and goes. Whatever else is there in every window is load, however slight.
 */
#pragma once

#include "config/calibration.h"
#include "reporter/model/delta.h"

#include <stddef.h>

/* One short sample of a CPU, in percent and before any calibration. */
typedef struct {
    double used_pct, irq_pct, tick_pct, score;
} Window;

/* False if the delta gives no precise reading. */
bool window_of(const Delta *delta, Window *window);

bool window_busy(const Window *window);

/* From one window or more, each `window_s` long. They need not be quiet. */
Baseline floor_estimate(const Window *windows, size_t count, double window_s);

/* The same, but all that they hold counts as the floor. */
Baseline floor_with_load(const Window *windows, size_t count, double window_s);
