#include "reporter/calibrate.h"

#include "common/clock.h"
#include "reporter/progress.h"
#include "reporter/stats.h"

#include <math.h>

#define WINDOW_NS (100 * NS_PER_MS)
enum { FEWEST_WINDOWS = 3, MOST_WINDOWS = 100 };

/* What still counts as rest. Whatever load passes for it is subtracted from every reading. */
#define QUIET_TASK_UNASKED_PCT 1.0
#define QUIET_TASK_PCT 3.0
#define QUIET_IRQ_PCT 3.0

/* One CPU's quiet windows, and how many others were busy. */
typedef struct {
    uint32_t count, busy;
    double *free_pct, *irq_pct, *score;
} Series;

static Row raw_row(const Delta *delta)
{
    return row_compute(0, delta, &(Baseline){0}, false);
}

static void add_window(Series *series, const Delta *delta, CalibrateMode mode)
{
    Row row = raw_row(delta);
    bool busy = row.value[COLUMN_IRQ] > QUIET_IRQ_PCT ||
                row.value[COLUMN_TASK] >
                    (mode == CALIBRATE_UNASKED ? QUIET_TASK_UNASKED_PCT : QUIET_TASK_PCT);
    series->busy += busy;
    if (row.state != STATE_OK || (busy && mode != CALIBRATE_FORCED))
        return;
    series->free_pct[series->count] = 100 - row.value[COLUMN_UTIL];
    series->irq_pct[series->count] = MAX(row.value[COLUMN_IRQ], 0);
    series->score[series->count++] = row.value[COLUMN_SCORE];
}

static bool judge(const Series *series, uint32_t windows, uint32_t cpu, const Delta *sum,
                  CalibrateMode mode, Baseline *baseline, Error *error)
{
    Row whole = raw_row(sum);
    int64_t held_ns = delta_kernel_idle_ns(sum) - sum->tally[TALLY_NAPPED_NS];
    if (sum->throttled || held_ns > 2 * KERNEL_STEP_NS || (series->count == 0 && series->busy == 0))
        return fail(error, "the burner on CPU %u is throttled or stopped", cpu);
    bool busy = 2 * series->busy >= windows;
    if (busy && mode != CALIBRATE_FORCED)
        return fail(error, "CPU %u is %.1f%% busy%s", cpu, whole.value[COLUMN_UTIL],
                    mode == CALIBRATE_ASKED ? "; wait for quiet, or make this load the baseline "
                                              "with --force"
                                            : "");
    /* At rest the median drops a stray burst. A load is its bursts, so there the mean is right. */
    if (busy)
        *baseline = (Baseline){whole.value[COLUMN_SCORE], 100 - whole.value[COLUMN_UTIL],
                               whole.value[COLUMN_IRQ]};
    else if (series->count > 0)
        *baseline = (Baseline){median_of_means(series->score, series->count),
                               median_of_means(series->free_pct, series->count),
                               median_of_means(series->irq_pct, series->count)};
    if (series->count == 0 || !(baseline->free_pct >= 1 && baseline->score >= 1))
        return fail(error, "CPU %u is too busy to have a baseline", cpu);
    /* Scaled to a reading of one second. */
    baseline->noise_pct = spread_around(series->free_pct, series->count, baseline->free_pct) *
                          sqrt(to_seconds(sum->elapsed_ns) / windows);
    return true;
}

/* Returns the last step, and in *windows how many were taken. */
static Step collect(Session *session, Series *series, uint32_t *windows, CalibrateMode mode,
                    Error *error)
{
    uint32_t planned = *windows;
    bool hopeless = false;
    for (*windows = 0; *windows < planned && !hopeless; ++*windows) {
        progress_show("calibrating", *windows, planned);
        Step step = session_next(session, error);
        if (step != STEP_SAMPLED)
            return step;
        for (uint32_t i = 0; i < session->sampler.count; i++) {
            add_window(&series[i], &session->sampler.deltas[i], mode);
            hopeless |= mode == CALIBRATE_UNASKED && *windows + 1 == FEWEST_WINDOWS &&
                        series[i].busy == FEWEST_WINDOWS;
        }
    }
    return STEP_SAMPLED;
}

CalibrateResult calibrate(Session *session, int64_t duration_ns, CalibrateMode mode,
                          Calibration *result, Error *error)
{
    uint32_t count = session->sampler.count;
    uint32_t windows = (uint32_t)MAX(MIN(duration_ns / WINDOW_NS, MOST_WINDOWS), FEWEST_WINDOWS);
    AUTO_FREE Series *series = must(calloc(count, sizeof *series));
    AUTO_FREE double *values = must(calloc((size_t)3 * count * windows, sizeof *values));
    for (size_t i = 0; i < count; i++) {
        double *own = values + 3 * i * windows;
        series[i] = (Series){0, 0, own, own + windows, own + (size_t)2 * windows};
    }
    if (!session_begin(session, MAX(duration_ns / windows, WINDOW_NS), error))
        return CALIBRATION_FAILED;
    Step step = collect(session, series, &windows, mode, error);
    progress_clear();
    if (step == STEP_FAILED)
        return CALIBRATION_FAILED;
    if (step == STEP_STOPPED) {
        error_set(error, 0, "interrupted");
        return CALIBRATION_REFUSED;
    }

    result->conditions = conditions_here(session->segment.data->burn_loop);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t cpu = session->sampler.probes[i].cpu;
        if (session->sums[i].fault)
            error_set(error, 0, "CPU %u: %s", cpu, session->sums[i].fault);
        else if (judge(&series[i], windows, cpu, &session->sums[i], mode, &result->cpus[cpu],
                       error))
            any = true;
        else
            return CALIBRATION_REFUSED;
    }
    return any ? CALIBRATED : CALIBRATION_REFUSED;
}
