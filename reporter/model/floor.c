#include "reporter/model/floor.h"

#include "reporter/model/reading.h"
#include "reporter/model/stats.h"

#include <math.h>

/* A window is busy with this much beyond the tick and as much again, so that it scales to an
 * emulator. The score is not trusted beside more. */
#define BUSY_PCT 1.0

bool window_of(const Delta *delta, Window *window)
{
    Row row = row_compute(0, delta, &(Baseline){0}, false);
    double tick_ns = (double)delta->tally[TALLY_TICK_COST_NS];
    double soaked_ns = (double)delta->tally[TALLY_SOAKED_NS];
    *window =
        (Window){row.value[COLUMN_UTIL], row.value[COLUMN_IRQ],
                 tick_ns > 0 ? 100 * tick_ns / (tick_ns + soaked_ns) : 0, row.value[COLUMN_SCORE]};
    return row.state == STATE_OK;
}

bool window_busy(const Window *window)
{
    return window->used_pct > 2 * window->tick_pct + BUSY_PCT;
}

static double mean(const double *values, size_t count)
{
    Moments moments = {0};
    for (size_t i = 0; i < count; i++)
        moments_add(&moments, values[i]);
    return moments.mean;
}

/* *noise_pct is scaled to a reading of one second. */
static Window summarize(const Window *windows, size_t count, double window_s,
                        double (*middle)(const double *values, size_t count), double *noise_pct)
{
    AUTO_FREE double *used = must(calloc(4 * count, sizeof *used));
    double *irq = used + count;
    double *tick = irq + count;
    double *score = tick + count;
    for (size_t i = 0; i < count; i++) {
        used[i] = windows[i].used_pct;
        irq[i] = windows[i].irq_pct;
        tick[i] = windows[i].tick_pct;
        score[i] = windows[i].score;
    }
    Window typical = {middle(used, count), middle(irq, count), middle(tick, count),
                      middle(score, count)};
    *noise_pct = spread_around(used, count, typical.used_pct) * sqrt(window_s);
    return typical;
}

Baseline floor_estimate(const Window *windows, size_t count, double window_s)
{
    double noise_pct = 0;
    Window typical = summarize(windows, count, window_s, median_of_means, &noise_pct);
    double steady_pct = INFINITY;
    double steady_irq_pct = INFINITY;
    for (const Window *window = windows; window < windows + count; window++) {
        steady_pct = fmin(steady_pct, window->used_pct - window->tick_pct);
        steady_irq_pct = fmin(steady_irq_pct, window->irq_pct - window->tick_pct);
    }
    double passing_pct = typical.used_pct - typical.tick_pct - steady_pct;
    double floor_pct = typical.tick_pct + fmax(fmin(passing_pct, typical.tick_pct), 0);
    return (Baseline){.score = typical.score * (100 - floor_pct) / (100 - typical.used_pct),
                      .free_pct = 100 - floor_pct,
                      .irq_pct =
                          fmax(fmin(typical.irq_pct - fmax(steady_irq_pct, 0), floor_pct), 0),
                      .noise_pct = noise_pct};
}

/* A load is its bursts, so here the mean is right. */
Baseline floor_with_load(const Window *windows, size_t count, double window_s)
{
    double noise_pct = 0;
    Window typical = summarize(windows, count, window_s, mean, &noise_pct);
    return (Baseline){typical.score, 100 - typical.used_pct, typical.irq_pct, noise_pct};
}
