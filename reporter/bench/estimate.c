#include "reporter/bench/estimate.h"

#include "reporter/model/stats.h"

#include <math.h>

/* The idle floor wanders by this share of each CPU in ways that a short background does not show.
 */
#define FLOOR_WANDER 0.001
/* A burner's brief turns, and steal that nobody sees, can add this share to a busy CPU's time. */
#define SCALE_DOUBT 0.005

/* Many names are tested, so each must exceed its 95% interval by this factor. */
#define BEYOND_CHANCE 1.5

/* A daemon may spend its habit of this long in one burst. */
#define HABIT_PERIOD_S 1.0

/* This much can stray into what is unexplained, as when a turn is cut in two at a stall. */
#define STRAY_S 0.005

enum { NAMES_LISTED = 16 };

static double rate_of(const Background *background, int name)
{
    return background->sum.used_s[name] / background->sum.span_s;
}

/* Around its own mean, for a stretch of one second. */
static double squares_of(const Background *background, int name)
{
    return fmax(
        background->squares[name] - rate_of(background, name) * background->sum.used_s[name], 0);
}

void batch_subtract(Batch *batch, const Stretch *during, const Background *before,
                    const Background *after, double *doubt_s)
{
    double span_s = batch->span_s = during->span_s;
    double seen_s = before->sum.span_s + after->sum.span_s;
    double degrees = fmax(before->pieces + after->pieces - 2.0, 1);
    batch->steal_s = during->steal_s;
    for (int name = 0; name < NAME_LIMIT; name++) {
        double expected_s = (before->sum.used_s[name] + after->sum.used_s[name]) / seen_s * span_s;
        batch->expected_s[name] = (float)expected_s;
        batch->excess_s[name] = (float)(during->used_s[name] - expected_s);
        /* The background varies during the batch, its mean is only estimated, and it may have
         * shifted. */
        double variance = (squares_of(before, name) + squares_of(after, name)) / degrees;
        double noise_s = student_t95(degrees) * sqrt(variance * span_s * (1 + span_s / seen_s));
        doubt_s[name] = hypot(noise_s, (rate_of(after, name) - rate_of(before, name)) / 2 * span_s);
    }
    doubt_s[NAME_REST] = hypot(doubt_s[NAME_REST], during->rest_doubt_s / 2);
}

double interval_of_residuals(const double *residuals, uint32_t count)
{
    if (count < 2)
        return 0;
    double squares = 0;
    double shared = 0;
    for (uint32_t i = 0; i < count; i++) {
        squares += residuals[i] * residuals[i];
        shared += i > 0 ? residuals[i] * residuals[i - 1] : 0;
    }
    /* Taking out the mean hides this much of what they share. */
    shared += (squares + 3 * fmax(shared, 0)) / count;
    return student_t95(count - 1) * sqrt((squares + 2 * fmax(shared, 0)) * count / (count - 1));
}

/* The ratio of two sums. Entries with a weight of 0 are left out. Overwrites `amounts`. */
static Figure ratio_of(double *amounts, const double *weights, uint32_t count)
{
    double amount = 0;
    double weight = 0;
    for (uint32_t i = 0; i < count; i++) {
        amount += weights[i] == 0 ? 0 : amounts[i];
        weight += weights[i];
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (weights[i] != 0)
            amounts[kept++] = (amounts[i] - amount / weight * weights[i]) / weight;
    return (Figure){amount / weight, interval_of_residuals(amounts, kept)};
}

typedef struct {
    const Series *series;
    double *scratch;
    double *measured; /* each batch's runs, or 0 if it is unburnt */
    double measured_runs;
    uint32_t measured_batches;
} Work;

static Figure excess_of(const Work *work, int name)
{
    const Series *series = work->series;
    for (uint32_t i = 0; i < series->count; i++)
        work->scratch[i] = series->batches[i].excess_s[name];
    Figure excess = ratio_of(work->scratch, work->measured, series->count);
    if (work->measured_batches == 1)
        excess.ci95 = series->doubt_s[name] / work->measured_runs;
    return excess;
}

/*
 * A process that runs anyway, and ran no more than chance allows, is subtracted as it really ran:
 * if it gave way to the command, the command is not credited with that.
 */
static bool is_bystander(const Work *work, const Roster *roster, int name, Figure *excess)
{
    double expected_s = 0;
    double habit_s = 0;
    for (const Batch *batch = work->series->batches;
         batch < work->series->batches + work->series->count; batch++) {
        expected_s += batch->expected_s[name] / work->measured_runs;
        habit_s += roster->habit[name] * batch->span_s / work->measured_runs;
    }
    double burst_s = fmax(habit_s, roster->habit[name] * HABIT_PERIOD_S / work->measured_runs);
    if (name == NAME_REST && roster->complete)
        return excess->mean <= fmax(BEYOND_CHANCE * excess->ci95, STRAY_S / work->measured_runs);
    double beyond_s = excess->mean - fmax(habit_s - expected_s, 0);
    if (roster->rows[name].kind != WHO_TASK ||
        beyond_s > fmin(fmax(BEYOND_CHANCE * excess->ci95, burst_s), 2 * fmax(expected_s, burst_s)))
        return false;
    excess->mean = beyond_s;
    return true;
}

/* Gives each measured batch what others did for the command. Returns the doubt in a lone batch. */
static double add_others(const Work *work, const Roster *roster, Estimate *estimate)
{
    const Series *series = work->series;
    double doubt_s = 0;
    for (int name = 0; name < (int)roster->count; name++) {
        Figure excess = excess_of(work, name);
        if (name == NAME_DTOP)
            continue;
        if (is_bystander(work, roster, name, &excess)) {
            estimate->omitted_s += fmax(excess.mean, 0);
            continue;
        }
        for (uint32_t i = 0; i < series->count; i++)
            estimate->costs_s[i] += series->batches[i].excess_s[name];
        doubt_s = hypot(doubt_s, excess.ci95);
        WhoRow row = roster->rows[name];
        row.seconds = excess.mean;
        /* Interrupts that the command displaced are taken off the others, not listed below zero. */
        if (excess.mean > 0)
            who_add(&estimate->who, &row);
        else if (row.kind != WHO_TASK && name != NAME_REST)
            who_add_other(&estimate->who, roster->complete ? WHO_ENTRY : WHO_INTERRUPTS,
                          excess.mean);
    }
    return work->measured_batches == 1 ? doubt_s : 0;
}

/* Unburnt batches get the mean of the others. Returns the doubt that this hides. */
static double fill_unburnt(const Work *work, Estimate *estimate)
{
    const Series *series = work->series;
    for (uint32_t i = 0; i < series->count; i++)
        work->scratch[i] = estimate->costs_s[i];
    Figure others = ratio_of(work->scratch, work->measured, series->count);
    for (uint32_t i = 0; i < series->count; i++)
        if (series->batches[i].unburnt)
            estimate->costs_s[i] = others.mean * series->batches[i].runs;
    double measured_share = work->measured_runs / (double)estimate->runs;
    return others.ci95 * sqrt(1 - measured_share * measured_share);
}

/* Adds the command's own time, and takes the means. Returns the least that a run can have cost. */
static double add_own(const Series *series, const char *own_name, Estimate *estimate)
{
    double runs = (double)estimate->runs;
    double least_s = 0;
    WhoRow own = who_row(WHO_TASK, 0, own_name);
    own.own = true;
    own.seconds = 0;
    for (uint32_t i = 0; i < series->count; i++) {
        const Batch *batch = &series->batches[i];
        estimate->costs_s[i] += batch->own_s;
        own.seconds += batch->own_s / runs;
        least_s += batch->least_s / runs;
        estimate->cpu_s.mean += estimate->costs_s[i] / runs;
        estimate->wall_s += batch->wall_s / runs;
        estimate->rusage_s += (batch->rusage_s - batch->orphans_s) / runs;
        estimate->steal_s += batch->steal_s / runs;
        estimate->operations += batch->operations / runs;
        estimate->span_s += batch->span_s / runs;
    }
    if (own.seconds > 0)
        who_add(&estimate->who, &own);
    return fmax(least_s, 0);
}

static Figure cost_by(const Work *work, const Estimate *estimate, bool by_operations)
{
    const Series *series = work->series;
    AUTO_FREE double *weights = must(calloc(series->count + 1, sizeof *weights));
    for (uint32_t i = 0; i < series->count; i++) {
        work->scratch[i] = estimate->costs_s[i];
        weights[i] = by_operations ? series->batches[i].operations : series->batches[i].runs;
    }
    return ratio_of(work->scratch, weights, series->count);
}

Estimate estimate_of(const Series *series, const Roster *roster, uint32_t cpu_count,
                     const char *own_name)
{
    Estimate estimate = {series, must(calloc(series->count + 1, sizeof(double)))};
    AUTO_FREE double *room = must(calloc(2 * (size_t)series->count + 1, sizeof *room));
    Work work = {series, room, room + series->count};
    for (uint32_t i = 0; i < series->count; i++) {
        estimate.runs += series->batches[i].runs;
        work.measured[i] = series->batches[i].unburnt ? 0 : series->batches[i].runs;
        work.measured_runs += work.measured[i];
        work.measured_batches += !series->batches[i].unburnt;
    }

    double doubt_s = add_others(&work, roster, &estimate);
    doubt_s = hypot(doubt_s, fill_unburnt(&work, &estimate));
    double least_s = add_own(series, own_name, &estimate);
    /* What had no name may have given way too, but the command's own time is certain. */
    for (uint32_t i = 0; i < series->count; i++)
        estimate.costs_s[i] += fmax(least_s - estimate.cpu_s.mean, 0) * series->batches[i].runs;

    estimate.cpu_s = cost_by(&work, &estimate, false);
    estimate.per_operation_s = cost_by(&work, &estimate, true);
    estimate.bias_s =
        hypot(FLOOR_WANDER * sqrt(cpu_count) * estimate.span_s, SCALE_DOUBT * estimate.cpu_s.mean);
    doubt_s = hypot(doubt_s, estimate.bias_s);
    estimate.cpu_s.ci95 = hypot(estimate.cpu_s.ci95, doubt_s) + estimate.omitted_s;
    estimate.per_operation_s.ci95 =
        hypot(estimate.per_operation_s.ci95, doubt_s / estimate.operations) +
        estimate.omitted_s / estimate.operations;
    who_fold(&estimate.who, NAMES_LISTED, 1e-6);
    who_balance(&estimate.who, estimate.cpu_s.mean, 1e-6);
    return estimate;
}

void estimate_free(Estimate *estimate)
{
    free(estimate->costs_s);
    who_free(&estimate->who);
    *estimate = (Estimate){0};
}
