/* What the reports for people have in common. */
#include "reporter/bench/report.h"

#include <inttypes.h>
#include <math.h>

/* A command that sleeps costs next to nothing, but on a quiet machine its interval is below this.
 */
#define DISTURBED_CPUS 0.05

Unit unit_for(double seconds)
{
    static const Unit units[] = {{"s", 1}, {"ms", 1e3}, {"us", 1e6}, {"ns", 1e9}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && fabs(seconds) * units[i].per_s < (i < 2 ? 0.1 : 1))
        i++;
    return units[i];
}

/* Takes a newly allocated sentence. */
static void add(Words *notes, char *note)
{
    words_add(notes, note);
    free(note);
}

static void note_outliers(Words *notes, const Result *result, const Outcome *outcome)
{
    double mean_s = outcome->estimate.wall_s;
    uint64_t worst = 0;
    for (uint64_t i = 0; i < outcome->runs; i++)
        if (fabs(outcome->walls_s[i] - mean_s) > fabs(outcome->walls_s[worst] - mean_s))
            worst = i;
    Unit unit = unit_for(outcome->walls_s[worst]);
    bool cold = worst == 0 && outcome->walls_s[0] > mean_s && !result->plan->options->warmup;
    add(notes, text_format("%u outlier%s in wall time, kept in the mean: %srun %" PRIu64
                           " took %.3f %s.%s",
                           outcome->outlier_count, outcome->outlier_count == 1 ? "" : "s",
                           outcome->outlier_count == 1 ? "" : "at the furthest, ", worst + 1,
                           outcome->walls_s[worst] * unit.per_s, unit.name,
                           cold ? " If caches were cold, add -w 1." : ""));
}

static void note_whole(Words *notes, const Result *result)
{
    const Options *options = result->plan->options;
    if (result->slowed_by > 0)
        add(notes, text_format("Burners slowed the runs by %.0f%%, so they were all measured again "
                               "without burners.",
                               100 * result->slowed_by));
    if (result->coarse)
        words_add(notes, result->machine.traced
                             ? "Without burners, the cost lacks the entry and exit of interrupts."
                             : "Without burners, the cost lacks most interrupt work.");
    if (result->repeated)
        add(notes,
            text_format("%u batch%s of runs met a stall of the host or a fault, and ran again.",
                        result->repeated, result->repeated == 1 ? "" : "es"));
    if (result->imprecise)
        add(notes,
            text_format("The runs ended before a precision of %g%%; allow more with %s.",
                        options->precision_pct,
                        options->runs && result->outcomes->runs >= options->runs ? "-r"
                                                                                 : "--max-time"));
}

Words report_notes(const Result *result, const Outcome *outcome)
{
    Words notes = {0};
    if (!outcome) {
        note_whole(&notes, result);
        return notes;
    }
    const Estimate *estimate = &outcome->estimate;
    if (estimate->cpu_s.ci95 > fmax(estimate->cpu_s.mean, DISTURBED_CPUS * estimate->wall_s))
        words_add(&notes,
                  "The interval is wider than the cost; use more runs, or a quieter machine.");
    if (*outcome->stored.other_label)
        add(&notes,
            text_format("The baseline is of another command: %s", outcome->stored.other_label));
    if (outcome->stored.anonymous)
        words_add(&notes,
                  "The baseline is from an older dtop, and does not say which machine it is from.");
    if (result->plan->options->baseline && outcome->stored.coarse != result->coarse)
        words_add(&notes, "Only one of this cost and its baseline was measured with burners.");
    if (outcome->failures)
        add(&notes,
            text_format("%" PRIu64 " of its %" PRIu64 " runs failed, and count all the same.",
                        outcome->failures, outcome->runs));
    if (outcome->outlier_count)
        note_outliers(&notes, result, outcome);
    return notes;
}
