/* -o html for a run: gathers it in bounded memory, and writes the page at the end. */
#include "common/json.h"
#include "reporter/model/timeline.h"
#include "reporter/output/events_json.h"
#include "reporter/output/format.h"
#include "reporter/output/format_json.h"
#include "reporter/output/page.h"

#include <math.h>

enum { WORST_SPIKES = 20, MOST_PHASES = 500, NAMES_DRAWN = 6, NAMES_FOR_A_PHASE = 4 };

/* A cell's figure has this added if it is coarse. */
#define COARSE_MARK 1000

typedef struct {
    Timeline timeline;
    Events kept; /* the worst spikes, and the first phases */
    uint64_t spikes, phases;
} Gathered;

static void begin(Report *report)
{
    report->state = must(calloc(1, sizeof(Gathered)));
}

static void keep_spike(Events *kept, const Spike *spike)
{
    if (kept->spike_count < WORST_SPIKES) {
        events_add_spike(kept, spike);
        return;
    }
    Spike *least = kept->spikes;
    for (Spike *other = least; other < kept->spikes + WORST_SPIKES; other++)
        least = other->length_us < least->length_us ? other : least;
    if (least->length_us < spike->length_us)
        *least = *spike;
}

static void put_events(Report *report, const Events *events)
{
    Gathered *gathered = report->state;
    gathered->spikes += events->spike_count + events->spikes_missed;
    gathered->phases += events->phase_count;
    for (uint32_t i = 0; i < events->spike_count; i++)
        keep_spike(&gathered->kept, &events->spikes[i]);
    for (uint32_t i = 0; i < events->phase_count && gathered->kept.phase_count < MOST_PHASES; i++)
        events_add_phase(&gathered->kept, &events->phases[i]);
}

static void put_reading(Report *report, const Reading *reading)
{
    timeline_add(&((Gathered *)report->state)->timeline, reading);
}

static void put_bins(Buffer *out, const Timeline *timeline)
{
    json_raw(out, "bins", "[");
    for (const Bin *bin = timeline->bins; bin < timeline->bins + timeline->count; bin++) {
        json_raw(out, NULL, "{");
        json_fixed(out, "start", to_seconds(bin->start_ns), SECONDS_DECIMALS);
        json_fixed(out, "end", to_seconds(bin->end_ns), SECONDS_DECIMALS);
        for (int i = COLUMN_UTIL; i <= COLUMN_TICK; i++)
            json_fixed(out, columns[i].name, bin->sums[i] / bin->seconds[i], 2);
        json_fixed(out, "peak", bin->peak_pct, 2);
        json_fixed(out, "max_gap_us", bin->max_gap_us, 1);
        json_flag(out, "coarse", bin->coarse);
        json_flag(out, "incomplete", bin->incomplete);
        buffer_text(out, "}");
    }
    buffer_text(out, "]");
}

static void put_lanes(Buffer *out, const Timeline *timeline, const Reading *summary)
{
    uint32_t rows = timeline_lane_rows(summary->count);
    json_raw(out, "lanes", "[");
    for (uint32_t first = 0; first < summary->count; first += rows) {
        json_raw(out, NULL, "{");
        json_raw(out, "label", "\"");
        put_cpu(out, &summary->cpus[first], 0, "");
        if (rows > 1) {
            buffer_text(out, "-");
            put_cpu(out, &summary->cpus[MIN(first + rows, summary->count) - 1], 0, "");
        }
        buffer_text(out, "\"");
        json_raw(out, "peaks", "[");
        for (const Bin *bin = timeline->bins; bin < timeline->bins + timeline->count; bin++) {
            Cell cell = bin->cells[first / rows];
            double pct = isnan(cell.peak_pct) ? NAN : fmin(fmax(cell.peak_pct, 0), 100);
            json_fixed(out, NULL, pct + cell.coarse * COARSE_MARK, pct < 10);
        }
        buffer_text(out, "]}");
    }
    buffer_text(out, "]");
}

/* The names with the most time over the run, in percent of a CPU for each bin. */
static void put_names(Buffer *out, const Timeline *timeline)
{
    CLEANUP(who_free) WhoList whole = {0};
    for (uint32_t i = 0; i < timeline->count; i++)
        who_add_all(&whole, &timeline->bins[i].who);
    who_fold(&whole, NAMES_DRAWN, 0);
    json_raw(out, "names", "[");
    for (uint32_t i = 0; i < whole.count; i++) {
        const WhoRow *name = &whole.rows[i];
        if (name->kind == WHO_OTHER || !(name->seconds > 0))
            continue;
        json_raw(out, NULL, "{");
        json_text(out, "kind", who_kind_names[name->kind]);
        json_text(out, "name", name->name);
        json_raw(out, "cpu_pct", "[");
        for (const Bin *bin = timeline->bins; bin < timeline->bins + timeline->count; bin++) {
            const WhoRow *row = who_find(&bin->who, name);
            json_fixed(out, NULL, row ? 100 * row->seconds / bin->seconds[COLUMN_UTIL] : 0, 2);
        }
        buffer_text(out, "]}");
    }
    buffer_text(out, "]");
}

static void put_gaps(Buffer *out, const Reading *summary)
{
    GapCounts all = {0};
    for (uint32_t i = 0; summary->gaps && i < summary->count; i++)
        gapcounts_add(&all, &summary->gaps[i]);
    json_raw(out, "gap_counts", "[");
    for (int i = 0; summary->gaps && i < GAP_BUCKETS; i++)
        json_fixed(out, NULL, (double)all.buckets[i], 0);
    buffer_text(out, "]");
}

static void trim_names(Events *events)
{
    for (uint32_t i = 0; i < events->phase_count; i++)
        who_fold(&events->phases[i].who, NAMES_FOR_A_PHASE, 0);
}

static void put_summary(Report *report, const Reading *summary)
{
    Gathered *gathered = report->state;
    const Run *run = report->run;
    CLEANUP(buffer_free) Buffer lines = {0};
    json_run(&lines, run->whole ? run->whole : run);
    Reading by_name = *summary;
    by_name.who = (WhoList){0};
    who_copy(&by_name.who, &summary->who);
    who_merge_names(&by_name.who);
    json_reading(&lines, "summary", &by_name, JSON_PLAIN);
    who_free(&by_name.who);
    json_begin_line(&lines, "timeline");
    json_text(&lines, "by", level_names[run->by]);
    json_fixed(&lines, "readings", (double)gathered->timeline.readings, 0);
    json_fixed(&lines, "spikes", (double)gathered->spikes, 0);
    json_fixed(&lines, "phases", (double)gathered->phases, 0);
    put_bins(&lines, &gathered->timeline);
    put_lanes(&lines, &gathered->timeline, summary);
    put_names(&lines, &gathered->timeline);
    put_gaps(&lines, summary);
    json_end_line(&lines);
    trim_names(&gathered->kept);
    trim_names(&report->phase_totals);
    json_events(&lines, &gathered->kept, true);
    json_phase_totals(&lines, &report->phase_totals);
    page_write(report->out, "CPU utilization", &lines);
}

static void end(Report *report)
{
    Gathered *gathered = report->state;
    timeline_free(&gathered->timeline);
    events_clear(&gathered->kept);
}

const Format format_html = {.begin = begin,
                            .events = put_events,
                            .reading = put_reading,
                            .summary = put_summary,
                            .end = end,
                            .is_page = true};
