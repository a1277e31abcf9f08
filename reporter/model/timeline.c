#include "reporter/model/timeline.h"

#include <math.h>

enum { NAMES_IN_BIN = 12 };

static void add_cell(Cell *sum, Cell part)
{
    *sum = (Cell){fmaxf(sum->peak_pct, part.peak_pct), sum->coarse || part.coarse};
}

static void add_names(WhoList *sum, const WhoList *part)
{
    for (uint32_t i = 0; i < part->count; i++) {
        WhoRow row = part->rows[i];
        row.pid = 0;
        who_add(sum, &row);
        if (sum->count > 2 * NAMES_IN_BIN)
            who_fold(sum, NAMES_IN_BIN, 0);
    }
}

static void join(Bin *sum, Bin *later)
{
    sum->end_ns = later->end_ns;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        sum->sums[i] += later->sums[i];
        sum->seconds[i] += later->seconds[i];
    }
    sum->peak_pct = fmax(sum->peak_pct, later->peak_pct);
    sum->max_gap_us = fmax(sum->max_gap_us, later->max_gap_us);
    sum->coarse |= later->coarse;
    sum->incomplete |= later->incomplete;
    add_names(&sum->who, &later->who);
    who_free(&later->who);
    for (int i = 0; i < TIMELINE_LANES; i++)
        add_cell(&sum->cells[i], later->cells[i]);
}

static Bin bin_of(const Reading *reading)
{
    const double *value = reading->all.value;
    Bin bin = {reading->start_ns,
               MIN(reading->start_ns, INT64_MAX - reading->elapsed_ns) + reading->elapsed_ns,
               .peak_pct = value[COLUMN_UTIL], .max_gap_us = value[COLUMN_MAX_GAP]};
    for (int i = 0; i < COLUMN_COUNT; i++) {
        bin.seconds[i] = isnan(value[i]) ? 0 : to_seconds(reading->elapsed_ns);
        bin.sums[i] = isnan(value[i]) ? 0 : value[i] * bin.seconds[i];
    }
    for (int i = 0; i < TIMELINE_LANES; i++)
        bin.cells[i].peak_pct = NAN;
    for (uint32_t i = 0; i < reading->count; i++) {
        const Row *row = &reading->cpus[i];
        add_cell(&bin.cells[i / timeline_lane_rows(reading->count)],
                 (Cell){(float)row->value[COLUMN_UTIL], row->state == STATE_COARSE});
        bin.coarse |= row->state == STATE_COARSE;
        bin.incomplete |= row->state == STATE_NONE || row->partial;
    }
    add_names(&bin.who, &reading->who);
    return bin;
}

void timeline_add(Timeline *timeline, const Reading *reading)
{
    if (timeline->readings >> timeline->doublings == TIMELINE_BINS) {
        for (size_t i = 0; i < TIMELINE_BINS / 2; i++) {
            join(&timeline->bins[2 * i], &timeline->bins[2 * i + 1]);
            timeline->bins[i] = timeline->bins[2 * i];
        }
        timeline->count /= 2;
        timeline->doublings++;
    }
    Bin bin = bin_of(reading);
    if (timeline->readings++ >> timeline->doublings < timeline->count)
        join(&timeline->bins[timeline->count - 1], &bin);
    else
        timeline->bins[timeline->count++] = bin;
}

void timeline_free(Timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->count; i++)
        who_free(&timeline->bins[i].who);
}
