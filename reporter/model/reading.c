#include "reporter/model/reading.h"

#include "common/clock.h"
#include "reporter/model/idle.h"
#include "reporter/model/shares.h"

#include <math.h>

const char *state_name(State state)
{
    static const char *const names[] = {"ok", "coarse", "none"};
    return names[state];
}

Row row_without_reading(int cpu, const char *reason)
{
    Row row = {.cpu = cpu, .state = STATE_NONE, .reason = reason};
    for (int i = 0; i < COLUMN_COUNT; i++)
        row.value[i] = NAN;
    return row;
}

static double tick_pct(const Delta *delta)
{
    const int64_t *kernel = delta->kernel_ns;
    int64_t busy_ns = kernel[KERNEL_BUSY] + kernel[KERNEL_IRQ];
    int64_t total_ns = kernel[KERNEL_NICE] + busy_ns + kernel[KERNEL_IDLE] + kernel[KERNEL_STEAL];
    if (total_ns == 0 || delta->elapsed_ns < SHORTEST_KERNEL_SPAN_NS)
        return NAN;
    /* The two counts are rounded differently, so a small remainder is not somebody else's. */
    int64_t niced_ns = kernel[KERNEL_NICE] - delta->tally[TALLY_TICKED_USER_NS];
    if (niced_ns < 2 * KERNEL_STEP_NS)
        niced_ns = 0;
    /* Nor are the burner's own system calls. */
    int64_t own_system_ns = delta->tally[TALLY_TICKED_ALL_NS] - delta->tally[TALLY_TICKED_USER_NS] -
                            (delta->regime.irq_accounted ? 0 : kernel[KERNEL_IRQ]);
    busy_ns -= MIN(MAX(own_system_ns, 0), kernel[KERNEL_BUSY]);
    return 100.0 * (double)(busy_ns + niced_ns) / (double)total_ns;
}

/*
 * What a tick costs in a guest wanders with the host's load, by a factor of up to 2.7 within
 * minutes on the benchmark's machine. A larger change is work that rides on the tick, and so is
 * load.
 */
#define TICK_WANDER 3.0

/* The time that ticks took from the burner, if the calibrated floor's irq part stands for that. */
static double tick_cost_ns(const Delta *delta, const Baseline *baseline)
{
    const int64_t *tally = delta->tally;
    if (delta->elapsed_ns < SHORTEST_KERNEL_SPAN_NS || tally[TALLY_TICK_SPAN_NS] == 0)
        return NAN;
    double share = (double)tally[TALLY_TICK_COST_NS] / (double)tally[TALLY_TICK_SPAN_NS];
    double at_rest = baseline->irq_pct / 100;
    return share < at_rest * TICK_WANDER && share > at_rest / TICK_WANDER
               ? share * (double)tally[TALLY_TICKED_ALL_NS]
               : NAN;
}

/* Fills in util, task, irq and steal on the time basis. */
static void fill_time(Row *row, const Shares *shares, const Delta *delta, const Baseline *baseline)
{
    double elapsed = (double)delta->elapsed_ns;
    double available = elapsed - shares->reported_steal;
    double free_at_rest = baseline_known(baseline) ? baseline->free_pct / 100 : 1;
    double irq_at_rest = baseline->irq_pct / 100;
    double capacity = free_at_rest + irq_at_rest;
    double ticks = tick_cost_ns(delta, baseline);
    ticks = isnan(ticks) ? shares->running * irq_at_rest / free_at_rest
                         : MIN(ticks, shares->irq + shares->task);
    row->value[COLUMN_UTIL] =
        100 * (1 - (shares->running + ticks + shares->idle) / available / capacity);
    row->value[COLUMN_IRQ] = 100 * (shares->irq - ticks) / available / capacity;
    row->value[COLUMN_TASK] = row->value[COLUMN_UTIL] - row->value[COLUMN_IRQ];
    row->value[COLUMN_STEAL] = 100 * (shares->reported_steal + shares->unreported_steal) / elapsed;
    row->span_s = available / (double)NS_PER_S;
    row->irq_s = shares->irq / (double)NS_PER_S;
    row->lost_s = MAX(shares->irq + shares->task, 0) / (double)NS_PER_S;
}

/* A gap counts where it ends, so that it counts once; but a burner that never ran has one too. */
static int64_t longest_gap_ns(const Delta *delta)
{
    return MAX(delta->longest_gap_ns, delta->tally[TALLY_SLICES] ? 0 : delta->elapsed_ns);
}

Row row_compute(int cpu, const Delta *delta, const Baseline *baseline, bool score_basis)
{
    if (delta->fault)
        return row_without_reading(cpu, delta->fault);
    Idle idle = idle_of(delta);
    bool coarse = idle.coarse;
    if (idle.unknown)
        return row_without_reading(cpu, idle.unknown);
    if (score_basis && (coarse || !baseline_known(baseline)))
        return row_without_reading(cpu, coarse ? "the burner is held back so its score is too low"
                                               : "the score basis needs a calibration");
    Shares shares = shares_of(delta, idle.ns);
    if (shares.reported_steal >= (1 - 1.0 / PRECISE_TO_ONE_IN) * (double)delta->elapsed_ns)
        return row_without_reading(cpu, "the hypervisor took the whole interval");

    Row row = row_without_reading(cpu, NULL);
    fill_time(&row, &shares, delta, baseline);
    row.state = coarse ? STATE_COARSE : STATE_OK;
    row.value[COLUMN_TICK] = tick_pct(delta);
    if (!coarse) {
        row.value[COLUMN_SCORE] =
            (double)delta->tally[TALLY_SLICES] / SLICES_PER_POINT / to_seconds(delta->elapsed_ns);
        row.value[COLUMN_MAX_GAP] = (double)longest_gap_ns(delta) / NS_PER_US;
    }
    if (baseline_known(baseline)) {
        row.value[COLUMN_PERF] = 100 * row.value[COLUMN_SCORE] / baseline->score;
        row.value[COLUMN_NOISE] = baseline->noise_pct;
    }
    if (score_basis)
        row.value[COLUMN_UTIL] = 100 - row.value[COLUMN_PERF];
    return row;
}

Row row_total(const Row *rows, uint32_t count)
{
    Row all = {.cpu = CPU_ALL};
    uint32_t read = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        if (row->state == STATE_NONE)
            continue;
        read++;
        all.span_s += row->span_s;
        all.lost_s += row->lost_s;
        all.state = MAX(all.state, row->state);
        /* A NAN spreads: a total that lacks one CPU's part would mislead. */
        for (int i = 0; i < COLUMN_COUNT; i++)
            if (columns[i].total != TOTAL_MAX || isnan(row->value[i]))
                all.value[i] += row->value[i];
            else if (row->value[i] > all.value[i])
                all.value[i] = row->value[i];
    }
    if (read == 0)
        return row_without_reading(CPU_ALL, "no CPU has a reading");
    all.partial = read < count;
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (columns[i].total == TOTAL_MEAN)
            all.value[i] /= read;
    return all;
}

Reading reading_open(uint32_t count, bool with_gaps)
{
    return (Reading){count, must(calloc(count, sizeof(Row))),
                     .gaps = with_gaps ? must(calloc(count, sizeof(GapCounts))) : NULL};
}

void reading_close(Reading *reading)
{
    free(reading->cpus);
    free(reading->gaps);
    who_free(&reading->who);
    events_clear(&reading->events);
}

static double rounded(double value, int decimals)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    double scaled = value * scales[decimals];
    return fabs(scaled) < 1e15
               ? (double)(int64_t)(scaled + copysign(0.5, scaled)) / scales[decimals]
               : value;
}

static void round_row(Row *row)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        row->value[i] = rounded(row->value[i], columns[i].decimals);
    row->span_s = rounded(row->span_s, SECONDS_DECIMALS);
    row->lost_s = rounded(row->lost_s, SECONDS_DECIMALS);
}

void reading_balance(const Reading *reading, WhoList *list)
{
    double util_pct = 0;
    for (const Row *row = reading->cpus; row < reading->cpus + reading->count; row++)
        util_pct += row->state == STATE_NONE ? 0 : row->value[COLUMN_UTIL];
    double percent_s = to_seconds(reading->elapsed_ns) / 100;
    who_balance(list, util_pct * percent_s, percent_s / pow(10, columns[COLUMN_UTIL].decimals));
}

void reading_finish(Reading *reading)
{
    for (uint32_t i = 0; i < reading->count; i++)
        round_row(&reading->cpus[i]);
    reading->all = row_total(reading->cpus, reading->count);
    round_row(&reading->all);
    if (reading->who.count)
        reading_balance(reading, &reading->who);
}

GapStats reading_gapstats(const Reading *reading, uint32_t index)
{
    return gapstats_of(&reading->gaps[index], reading->cpus[index].value[COLUMN_MAX_GAP]);
}
