#include "reporter/reading.h"

#include "common/clock.h"

#include <math.h>

const char *state_name(State state)
{
    static const char *const names[] = {"ok", "coarse", "none"};
    return names[state];
}

static Row row_without_reading(int cpu, const char *reason)
{
    Row row = {.cpu = cpu, .state = STATE_NONE, .reason = reason};
    for (int i = 0; i < COLUMN_COUNT; i++)
        row.value[i] = NAN;
    return row;
}

/* Short naps are timed better by the burner. Any other idling only the kernel can time. */
static int64_t idle_ns(const Delta *delta, bool *coarse)
{
    int64_t napped_ns = delta->tally[TALLY_NAPPED_NS];
    int64_t dozed_ns = delta->tally[TALLY_DOZED_NS];
    int64_t kernel_ns = delta_kernel_idle_ns(delta);
    bool by_kernel = delta->throttled || dozed_ns > MAX(delta->elapsed_ns / 200, 200 * NS_PER_US) ||
                     kernel_ns > (napped_ns ? napped_ns + KERNEL_STEP_NS : 0);
    /* Even naps that are well timed take from the score. */
    *coarse = by_kernel || napped_ns > MAX(delta->elapsed_ns / 100, 200 * NS_PER_US);
    return MIN(by_kernel ? MAX(kernel_ns, napped_ns - dozed_ns) : napped_ns, delta_away_ns(delta));
}

/* The burner sees unannounced steal only while it runs; other tasks suffer it at the same rate. */
static double hidden_steal_ns(const Delta *delta, int64_t idle)
{
    const int64_t *tally = delta->tally;
    double watched =
        (double)(tally[TALLY_SOAKED_NS] + tally[TALLY_IRQ_NS] + tally[TALLY_HIDDEN_NS]);
    double exposed = (double)(delta->elapsed_ns - idle - tally[TALLY_UNBILLED_NS]);
    /* Few glimpses make a poor rate, so do not stretch them too far. */
    return watched > 0 ? (double)tally[TALLY_HIDDEN_NS] * MAX(MIN(exposed / watched, 20), 1) : 0;
}

static double tick_pct(const Delta *delta)
{
    const int64_t *kernel = delta->kernel_ns;
    int64_t busy_ns = kernel[KERNEL_BUSY] + kernel[KERNEL_IRQ];
    int64_t total_ns = kernel[KERNEL_NICE] + busy_ns + kernel[KERNEL_IDLE] + kernel[KERNEL_STEAL];
    if (total_ns == 0 || delta->elapsed_ns < SHORTEST_KERNEL_SPAN_NS)
        return NAN;
    /* The two counts are rounded differently, so a small remainder is not somebody else's. */
    int64_t niced_ns = kernel[KERNEL_NICE] - delta->tally[TALLY_TICKED_NS];
    if (niced_ns < 2 * KERNEL_STEP_NS)
        niced_ns = 0;
    /* Where reading the clock takes a system call, most of a burner's time is system time. */
    int64_t own_system_ns = delta->tally[TALLY_TICKED_ALL_NS] - delta->tally[TALLY_TICKED_NS] -
                            (delta->irq_accounted ? 0 : kernel[KERNEL_IRQ]);
    busy_ns -= MIN(MAX(own_system_ns, 0), kernel[KERNEL_BUSY]);
    return 100.0 * (double)(busy_ns + niced_ns) / (double)total_ns;
}

/* A gap that is still open shows as time that the burner has not yet accounted for. */
static int64_t longest_gap_ns(const Delta *delta)
{
    const int64_t *tally = delta->tally;
    int64_t open_ns =
        delta->elapsed_ns - tally[TALLY_SOAKED_NS] - tally[TALLY_GAP_NS] - tally[TALLY_NAPPED_NS];
    bool beyond_clock_drift = open_ns > delta->elapsed_ns / 5000;
    return MAX(delta->longest_gap_ns, beyond_clock_drift ? open_ns : 0);
}

/* Fills in util, task, irq and steal on the time basis. False if steal left no time at all. */
static bool split_time(Row *row, const Delta *delta, int64_t idle, const Baseline *baseline)
{
    double elapsed = (double)delta->elapsed_ns;
    double soaked = (double)delta->tally[TALLY_SOAKED_NS];
    double unbilled = (double)delta->tally[TALLY_UNBILLED_NS];
    double hidden = hidden_steal_ns(delta, idle);

    /*
     * The burner and the kernel each see part of the steal, so the larger figure is the nearer.
     * One step of the kernel's counter may have built up over any length of time before.
     */
    int64_t kernel_steal_ns = delta->kernel_ns[KERNEL_STEAL];
    double steal = MAX(hidden + (delta->irq_accounted ? 0 : unbilled),
                       kernel_steal_ns > KERNEL_STEP_NS ? (double)kernel_steal_ns : 0);
    steal = MIN(steal, MAX(elapsed - soaked - (double)idle, 0));
    double available = elapsed - steal;
    if (available < elapsed / 100)
        return false;

    double lost = 1 - (soaked + (double)idle) / available;
    double irq_seen = (double)delta->tally[TALLY_IRQ_NS] + (delta->irq_accounted ? unbilled : 0);
    double task_seen =
        MAX((double)(delta_away_ns(delta) - idle + delta->tally[TALLY_HIDDEN_NS]) - hidden, 0);
    double irq = irq_seen > 0 ? lost * irq_seen / (irq_seen + task_seen) : 0;

    /* The idle floor is a cost of running, such as the tick, so idle time is not scaled by it. */
    double free_at_rest = baseline_known(baseline) ? baseline->free_pct / 100 : 1;
    double irq_at_rest = baseline->irq_pct / 100;
    double soaked_share = soaked / available / free_at_rest;
    double capacity = free_at_rest + irq_at_rest;
    row->value[COLUMN_UTIL] = 100 * (1 - soaked_share - (double)idle / available / capacity);
    row->value[COLUMN_IRQ] = 100 * (irq - soaked_share * irq_at_rest) / capacity;
    row->value[COLUMN_TASK] = row->value[COLUMN_UTIL] - row->value[COLUMN_IRQ];
    row->value[COLUMN_STEAL] = 100 * steal / elapsed;
    row->span_s = (available + MIN(hidden, steal)) / (double)NS_PER_S;
    row->lost_s = MAX(lost, 0) * row->span_s;
    return true;
}

Row row_compute(int cpu, const Delta *delta, const Baseline *baseline, bool score_basis)
{
    if (delta->fault || delta->elapsed_ns <= 0)
        return row_without_reading(cpu, delta->fault ? delta->fault : "no time has passed");
    bool coarse = false;
    int64_t idle = idle_ns(delta, &coarse);
    if (delta->elapsed_ns < SHORTEST_KERNEL_SPAN_NS &&
        (coarse || (delta->idled_lately && delta_away_ns(delta) > delta->elapsed_ns / 50)))
        return row_without_reading(cpu, "the burner is held back and the interval is under 50 ms");
    if (MIN(idle, delta->untimed_idle_ns) - delta->tally[TALLY_NAPPED_NS] >
        MAX(delta->elapsed_ns / 50, KERNEL_STEP_NS))
        return row_without_reading(
            cpu, "the burner is held back and this kernel only samples idle time");
    if (score_basis && (coarse || !baseline_known(baseline)))
        return row_without_reading(cpu, coarse ? "the burner is held back so its score is too low"
                                               : "the score basis needs a calibration");

    Row row = row_without_reading(cpu, NULL);
    if (!split_time(&row, delta, idle, baseline))
        return row_without_reading(cpu, "the hypervisor took the whole interval");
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
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (columns[i].total == TOTAL_MEAN)
            all.value[i] /= read;
    return all;
}
