#include "reporter/bench/cost.h"

#include "common/clock.h"
#include "common/signals.h"
#include "reporter/bench/cost_report.h"
#include "reporter/model/floor.h"
#include "reporter/output/progress.h"

#include <math.h>

/* We sample at this pace during the command too, so that our own cost drops out. */
#define WINDOW_NS (100 * NS_PER_MS)

/* Time for the work that an exit leaves behind, such as freeing memory and closing sockets. */
#define TAIL_NS (20 * NS_PER_MS)

enum { DEFAULT_COMPARE_RUNS = 10 };

typedef struct {
    Sampler *sampler;
    Pacer pacer;
    RunCpu *cpus;
    const CostOptions *options;
    Background background; /* the latest */
    bool interrupted;
    int status;
} Meter;

static bool fail_on_cpu(uint32_t cpu, const char *reason, Error *error)
{
    return fail(error, "the cost is unknown: on CPU %u, %s", cpu, reason);
}

/* CPU seconds used on all CPUs. Fails if one has no reading, for the sum would then be too low. */
static bool busy_seconds(const Meter *meter, const Delta *deltas, double *busy_s, Error *error)
{
    *busy_s = 0;
    for (uint32_t i = 0; i < meter->sampler->count; i++) {
        Row row = row_compute(0, &deltas[i], &meter->cpus[i].baseline, false);
        if (row.state == STATE_NONE)
            return fail_on_cpu(meter->sampler->probes[i].cpu, row.reason, error);
        *busy_s += row.value[COLUMN_UTIL] / 100 * row.span_s;
    }
    return true;
}

/*
 * Ticks cost a busy CPU what they cost an idle one, and `time` includes them. Subtracting the idle
 * floor for the command's own stretch would leave them out, so it serves as a calibration instead.
 */
static bool learn_floor(Meter *meter, Error *error)
{
    if (!sampler_begin(meter->sampler, WINDOW_NS, &meter->pacer, error) ||
        sampler_next(meter->sampler, &meter->pacer, error) == NEXT_FAILED)
        return false;
    for (uint32_t i = 0; i < meter->sampler->count; i++) {
        Window window;
        if (window_of(&meter->sampler->sums[i], &window))
            meter->cpus[i].baseline = floor_estimate(&window, 1, to_seconds(WINDOW_NS));
    }
    return true;
}

/* For a signal that comes while no command runs. */
static void note_interruption(Meter *meter)
{
    int number = signals_stop_requested();
    signals_forget_stop();
    meter->interrupted |= number != 0;
    if (number && meter->status == 0)
        meter->status = 128 + number;
}

/* A signal shortens this to one window. */
static bool measure_background(Meter *meter, double duration_s, Error *error)
{
    meter->background = (Background){.window_s = to_seconds(WINDOW_NS)};
    Moments *load = &meter->background.load;
    if (!sampler_begin(meter->sampler, WINDOW_NS, &meter->pacer, error))
        return false;
    while (load->count < (meter->interrupted ? 1 : round(duration_s / to_seconds(WINDOW_NS)))) {
        Next step = sampler_next(meter->sampler, &meter->pacer, error);
        double busy_s = 0;
        if (step == NEXT_STOPPED) {
            note_interruption(meter);
        } else if (step == NEXT_FAILED ||
                   !busy_seconds(meter, meter->sampler->deltas, &busy_s, error)) {
            return false;
        } else {
            moments_add(load, busy_s / to_seconds(meter->sampler->elapsed_ns));
        }
    }
    return true;
}

/* The sampler's sums leave out a faulty sample, which would make the cost too low. */
static bool check_sample(const Sampler *sampler, Error *error)
{
    for (uint32_t i = 0; i < sampler->count; i++)
        if (sampler->deltas[i].fault)
            return fail_on_cpu(sampler->probes[i].cpu, sampler->deltas[i].fault, error);
    return true;
}

/* Whatever happens to the measurement, the command runs to its end. */
static bool follow_child(Meter *meter, Child *child, Error *error)
{
    bool sound = true;

    while (!child_reap(child, !sound)) {
        Next step = sampler_wait(meter->sampler, &meter->pacer, child->exit_fd, error);
        meter->interrupted |= step == NEXT_STOPPED;
        if (step == NEXT_STOPPED)
            signals_forget_stop();
        sound = step != NEXT_FAILED && (step != NEXT_READY || check_sample(meter->sampler, error));
    }
    meter->status = child->status;
    meter->interrupted |= signals_stop_requested() != 0;
    signals_forget_stop();
    return sound;
}

static bool measure_run(Meter *meter, char **argv, Execution *run, Error *error)
{
    Child child;
    if (!sampler_begin(meter->sampler, WINDOW_NS, &meter->pacer, error))
        return false;
    int64_t start_ns = now_ns();
    if (!child_start(&child, argv, error)) {
        meter->status = child.status;
        return false;
    }
    if (!follow_child(meter, &child, error))
        return false;
    *run = (Execution){.wall_s = to_seconds(now_ns() - start_ns), .rusage_s = child.rusage_s};
    sleep_ns(MAX(TAIL_NS, start_ns + WINDOW_NS / 2 - now_ns()));
    if (!sampler_take(meter->sampler, error))
        return false;
    run->span_s = to_seconds(meter->sampler->sum_elapsed_ns);
    return check_sample(meter->sampler, error) &&
           busy_seconds(meter, meter->sampler->sums, &run->busy_s, error);
}

static bool carry_on(Meter *meter)
{
    note_interruption(meter);
    return !meter->interrupted && meter->status == 0;
}

static bool warm_up(Meter *meter, const Commands *commands, Error *error)
{
    uint64_t total = meter->options->warmup * commands->count;
    for (uint64_t i = 0; i < total && carry_on(meter); i++) {
        Execution ignored;
        progress_show("warming up", i, total);
        if (!measure_run(meter, commands->argv[i % commands->count], &ignored, error))
            return false;
    }
    return true;
}

/* A background that fills a CPU gives way to the command, which then seems to cost less. */
static void check_headroom(const Meter *meter, CostResult *result)
{
    for (uint32_t i = 0; i < meter->sampler->count; i++) {
        Row row = row_compute(0, &meter->sampler->sums[i], &meter->cpus[i].baseline, false);
        if (row.value[COLUMN_UTIL] > 95)
            error_set(&result->shortfall, 0,
                      "CPU %u was full before the command; work there is missed",
                      meter->sampler->probes[i].cpu);
    }
}

static void check_coverage(const Meter *meter, CostResult *result)
{
    CpuSet allowed = cpus_allowed();
    CpuSet measured = {0};
    for (uint32_t i = 0; i < meter->sampler->count; i++)
        cpus_add(&measured, meter->cpus[i].id);
    int unmeasured = cpus_first_outside(&allowed, &measured);
    for (const Estimate *estimate = result->estimates; estimate < result->estimates + 2; estimate++)
        if (unmeasured >= 0 &&
            estimate->rusage_s.mean > estimate->cpu_s.mean + estimate_ci95(estimate))
            error_set(&result->shortfall, 0, "the command ran on CPUs without burners, such as %d",
                      unmeasured);
}

static bool measure_rounds(Meter *meter, const Commands *commands, CostResult *result, Error *error)
{
    const CostOptions *options = meter->options;
    uint64_t rounds = options->runs         ? options->runs
                      : commands->count > 1 ? DEFAULT_COMPARE_RUNS
                                            : 1;
    if (!learn_floor(meter, error) || !measure_background(meter, rounds > 1 ? 0.5 : 1, error))
        return false;
    check_headroom(meter, result);
    double cost_s[2] = {0};
    uint64_t total = rounds * commands->count;
    for (uint64_t i = 0; i < total && carry_on(meter); i++) {
        /* A B B A: neither always follows the other, and a steady drift cancels. */
        uint32_t which = commands->count == 2 && (i + 1) / 2 % 2;
        Background before = meter->background;
        Execution run;
        if (total > 1)
            progress_show("running", i, total);
        if (!measure_run(meter, commands->argv[which], &run, error))
            return false;
        result->status[which] = meter->status;
        /* A run that was cut short would spoil the mean of the whole ones. */
        if ((meter->status || meter->interrupted) && result->estimates[which].cpu_s.count > 0)
            break;
        double rest_s = total > 1 ? MAX(run.wall_s / 4, 0.2) : MAX(run.wall_s / 2, 0.5);
        if (!measure_background(meter, MIN(rest_s, 5), error))
            return false;
        cost_s[which] = estimate_add(&result->estimates[which], &run, &before, &meter->background,
                                     meter->sampler->count);
        if (commands->count == 2 && i % 2 == 1 && result->status[which] == 0)
            moments_add(&result->differences, cost_s[1] - cost_s[0]);
    }
    return true;
}

int cost_run(Sampler *sampler, Run *run, const CostOptions *options, Sink *sink, Error *error)
{
    const Commands *commands = &options->commands;
    Meter meter = {sampler, .cpus = run->cpus, .options = options};
    CostResult result = {0};
    bool ok = warm_up(&meter, commands, error) &&
              (!carry_on(&meter) || measure_rounds(&meter, commands, &result, error));
    if (options->warmup || options->runs > 1 || commands->count > 1)
        progress_clear();
    if (result.estimates[0].cpu_s.count > 0) {
        Error later;
        check_coverage(&meter, &result);
        cost_report(&sink->buffer, run, options, &result);
        ok = sink_flush(sink, ok ? error : &later) && ok;
    } else if (ok) {
        ok = fail(error, "nothing was measured: %s",
                  meter.interrupted ? "interrupted" : "a warm-up run failed");
    }
    return meter.status || ok ? meter.status : EXIT_FAILURE;
}
