#include "reporter/output/events_text.h"

#include "common/clock.h"

#include <inttypes.h>
#include <math.h>

enum { WHO_LINES = 10, NAMES_FOR_A_PHASE = 3 };

void text_clock(Buffer *out, int64_t time_ns, int decimals)
{
    char text[32];
    time_t seconds = time_ns / NS_PER_S;
    struct tm local;
    buffer_bytes(out, text, strftime(text, sizeof text, "%T", localtime_r(&seconds, &local)));
    if (decimals)
        buffer_printf(out, ".%0*" PRId64, decimals,
                      time_ns % NS_PER_S / (int64_t)pow(10, 9 - decimals));
}

void text_who(Buffer *out, const WhoList *list, double elapsed_s)
{
    CLEANUP(who_free) WhoList shown = {0};
    who_copy(&shown, list);
    who_fold(&shown, WHO_LINES, 0);
    buffer_printf(out, "  %8s %9s %8s  %-8s %s\n", "cpu%", "count", "pid", "kind", "who");
    for (uint32_t i = 0; i < shown.count; i++) {
        const WhoRow *row = &shown.rows[i];
        /* By way of the figure that a recording has, so that a replay rounds alike. */
        buffer_number(out, round(1e5 * row->seconds / elapsed_s) / 1e3, 10, 2, "-");
        buffer_number(out, row->count, 10, 0, "");
        buffer_number(out, row->pid ? (double)row->pid : NAN, 9, 0, "");
        buffer_printf(out, "  %-8s %s\n", row->kind == WHO_OTHER ? "" : who_kind_names[row->kind],
                      row->name);
    }
}

void text_causes(Buffer *out, const Spike *spike)
{
    for (uint32_t i = 0; i < spike->cause_count; i++)
        buffer_printf(out, "%s%s %.0f us", i ? ", " : "", spike->causes[i].name,
                      spike->causes[i].us);
}

/* Those with a twentieth of its cost or more. */
static void put_main_names(Buffer *out, const Phase *phase)
{
    double least_s = fmax(phase->cpu_s / 20, 0.0005);
    uint32_t i = 0;
    for (; i < MIN(phase->who.count, NAMES_FOR_A_PHASE) && phase->who.rows[i].seconds >= least_s;
         i++)
        buffer_printf(out, "%s%s %.3f s", i ? ", " : " (", phase->who.rows[i].name,
                      phase->who.rows[i].seconds);
    buffer_text(out, i ? ")" : "");
}

static void put_phase(Buffer *out, const Phase *phase)
{
    buffer_printf(out, "%s: ", phase->name);
    if (phase->count > 1)
        buffer_printf(out, "%" PRIu64 " times, ", phase->count);
    buffer_printf(out, "%.3f s; CPU ", to_seconds(phase->elapsed_ns));
    buffer_number(out, phase->cpu_s, 0, 3, "-");
    buffer_text(out, " s");
    put_main_names(out, phase);
    if (!isnan(phase->max_gap_us))
        buffer_printf(out, "; longest gap %.0f us", phase->max_gap_us);
    buffer_text(out, "\n");
}

void text_events(Buffer *out, const Events *events)
{
    for (uint32_t i = 0; i < events->spike_count; i++) {
        const Spike *spike = &events->spikes[i];
        text_clock(out, spike->time_ns, 6);
        buffer_printf(out, " spike on CPU %u, %.0f us: ", spike->cpu, spike->length_us);
        text_causes(out, spike);
        buffer_text(out, "\n");
    }
    if (events->spikes_missed)
        buffer_printf(out, "missed %" PRIu64 " spikes, as there were too many\n",
                      events->spikes_missed);
    for (uint32_t i = 0; i < events->phase_count; i++) {
        text_clock(out, events->phases[i].time_ns, 3);
        buffer_text(out, " phase ");
        put_phase(out, &events->phases[i]);
    }
}

void text_phase_totals(Buffer *out, const Events *totals)
{
    if (totals->phase_count)
        buffer_text(out, "\nPhases, summed by name:\n");
    for (uint32_t i = 0; i < totals->phase_count; i++) {
        buffer_text(out, "  ");
        put_phase(out, &totals->phases[i]);
    }
}
