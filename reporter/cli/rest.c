#include "reporter/cli/rest.h"

#include "common/clock.h"
#include "reporter/model/floor.h"
#include "reporter/model/idle.h"
#include "reporter/output/progress.h"

#define WINDOW_NS (100 * NS_PER_MS)
enum { FEWEST_WINDOWS = 3, MOST_WINDOWS = 100 };

/* One CPU's precise windows: the quiet ones first. */
typedef struct {
    bool wanted;
    uint32_t count, quiet;
    Window *windows;
} Series;

static void add_window(Series *series, const Delta *delta)
{
    Window window;
    if (!window_of(delta, &window))
        return;
    series->windows[series->count++] = window;
    if (!window_busy(&window)) {
        series->windows[series->count - 1] = series->windows[series->quiet];
        series->windows[series->quiet++] = window;
    }
}

static bool judge(const Series *series, uint32_t cpu, const Delta *sum, double window_s,
                  CalibrateMode mode, Baseline *result, Error *error)
{
    if (sum->fault)
        return fail(error, "CPU %u has no reading: %s", cpu, sum->fault);
    if (sum->regime.throttled || series->count == 0 ||
        (idle_held_back(sum) && idle_of(sum).ns > sum->tally[TALLY_SLEPT_NS] + KERNEL_STEP_NS))
        return fail(error, "the burner on CPU %u is throttled or stopped", cpu);
    bool busy = 2 * series->quiet <= series->count;
    Baseline baseline = busy ? floor_with_load(series->windows, series->count, window_s)
                             : floor_estimate(series->windows, series->quiet, window_s);
    if (busy && mode != CALIBRATE_FORCED)
        return fail(error, "CPU %u is %.1f%% busy%s", cpu, 100 - baseline.free_pct,
                    mode == CALIBRATE_ASKED
                        ? "; wait for quiet, or make this load the baseline with --force"
                        : "");
    if (!(baseline.free_pct >= 1 && baseline.score >= 1))
        return fail(error, "CPU %u is too busy to have a baseline", cpu);
    *result = baseline;
    return true;
}

static Next collect(Sampler *sampler, Pacer *pacer, Series *series, uint32_t windows,
                    CalibrateMode mode, Error *error)
{
    bool hope = true;
    for (uint32_t taken = 1; taken <= windows && hope; taken++) {
        progress_show("calibrating", taken - 1, windows);
        Next step = sampler_next(sampler, pacer, error);
        if (step != NEXT_READY)
            return step;
        hope = mode != CALIBRATE_UNASKED || taken < FEWEST_WINDOWS;
        for (uint32_t i = 0; i < sampler->count; i++) {
            add_window(&series[i], &sampler->deltas[i]);
            hope |= series[i].wanted && series[i].quiet > 0;
        }
    }
    return NEXT_READY;
}

static CalibrateResult judge_all(const Sampler *sampler, double window_s, const Series *series,
                                 CalibrateMode mode, Calibration *result, Error *error)
{
    CpuSet others = {0};
    bool any = false;
    bool all = true;
    for (uint32_t i = 0; i < sampler->count; i++) {
        uint32_t cpu = sampler->probes[i].cpu;
        Error later;
        if (!series[i].wanted)
            continue;
        if (judge(&series[i], cpu, &sampler->sums[i], window_s, mode, &result->cpus[cpu],
                  all ? error : &later))
            any = true;
        else if (all)
            all = false;
        else
            cpus_add(&others, cpu);
    }
    AUTO_FREE char *list = cpus_format(&others);
    if (*list)
        error_set(error, 0, "%s (also left out: CPU %s)", error->text, list);
    return all ? CALIBRATED : any ? CALIBRATED_IN_PART : CALIBRATION_REFUSED;
}

CalibrateResult rest_measure(Attachment *attachment, int64_t duration_ns, CalibrateMode mode,
                             Calibration *result, Error *error)
{
    Sampler *sampler = &attachment->sampler;
    uint32_t count = sampler->count;
    uint32_t windows = (uint32_t)MAX(MIN(duration_ns / WINDOW_NS, MOST_WINDOWS), FEWEST_WINDOWS);
    AUTO_FREE Series *series = must(calloc(count, sizeof *series));
    AUTO_FREE Window *room = must(calloc((size_t)count * windows, sizeof *room));
    for (size_t i = 0; i < count; i++)
        series[i] = (Series){mode != CALIBRATE_UNASKED ||
                                 !baseline_known(&attachment->run.cpus[i].baseline),
                             .windows = room + i * windows};
    Pacer pacer;
    if (!sampler_begin(sampler, MAX(duration_ns / windows, WINDOW_NS), &pacer, error))
        return CALIBRATION_FAILED;
    Next step = collect(sampler, &pacer, series, windows, mode, error);
    progress_clear();
    if (step == NEXT_FAILED)
        return CALIBRATION_FAILED;
    if (step == NEXT_STOPPED) {
        error_set(error, 0, "interrupted");
        return CALIBRATION_REFUSED;
    }
    result->conditions = conditions_here(attachment->segment.data->burn_loop);
    return judge_all(sampler, to_seconds(pacer.interval_ns), series, mode, result, error);
}
