#include "reporter/model/merge.h"

#include "common/clock.h"

#include <math.h>
#include <string.h>

struct RowSum {
    Row row; /* its figures times their weights */
    double weight[COLUMN_COUNT];
    bool read;
};

Merge merge_open(uint32_t count, bool with_gaps)
{
    return (Merge){.sums = must(calloc(count, sizeof(RowSum))),
                   .merged = reading_open(count, with_gaps)};
}

void merge_close(Merge *merge)
{
    free(merge->sums);
    who_free(&merge->who);
    reading_close(&merge->merged);
}

void merge_clear(Merge *merge)
{
    Reading *merged = &merge->merged;
    merge->parts = 0;
    merged->elapsed_ns = 0;
    who_clear(&merge->who);
    events_clear(&merged->events);
    memset(merge->sums, 0, merged->count * sizeof *merge->sums);
    if (merged->gaps)
        memset(merged->gaps, 0, merged->count * sizeof *merged->gaps);
}

static void add_row(RowSum *sum, const Row *row, double elapsed_s)
{
    sum->row.cpu = row->cpu;
    sum->row.reason = row->reason;
    if (row->state == STATE_NONE)
        return;
    sum->read = true;
    sum->row.state = MAX(sum->row.state, row->state);
    sum->row.span_s += row->span_s;
    sum->row.lost_s += row->lost_s;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        if (isnan(row->value[i]))
            continue;
        /* These three are shares of the time that was not stolen. */
        double weight = i <= COLUMN_IRQ ? row->span_s : elapsed_s;
        bool largest = columns[i].total == TOTAL_MAX;
        sum->row.value[i] = largest ? fmax(sum->row.value[i], row->value[i])
                                    : sum->row.value[i] + weight * row->value[i];
        sum->weight[i] = largest ? 1 : sum->weight[i] + weight;
    }
}

void merge_add(Merge *merge, const Reading *part)
{
    Reading *merged = &merge->merged;
    if (merge->parts++ == 0) {
        merged->start_ns = part->start_ns;
        merged->calibrated = true;
    }
    merged->calibrated &= part->calibrated;
    merged->time_ns = part->time_ns;
    merged->elapsed_ns += part->elapsed_ns;
    memcpy(merged->phase, part->phase, sizeof merged->phase);
    who_add_all(&merge->who, &part->who);
    for (uint32_t i = 0; i < merged->count; i++) {
        add_row(&merge->sums[i], &part->cpus[i], to_seconds(part->elapsed_ns));
        if (merged->gaps)
            gapcounts_add(&merged->gaps[i], &part->gaps[i]);
    }
}

const Reading *merge_result(Merge *merge)
{
    Reading *merged = &merge->merged;
    for (uint32_t i = 0; i < merged->count; i++) {
        const RowSum *sum = &merge->sums[i];
        Row *row = &merged->cpus[i];
        *row = sum->row;
        row->state = sum->read ? row->state : STATE_NONE;
        row->reason = sum->read ? NULL : row->reason;
        for (int id = 0; id < COLUMN_COUNT; id++) {
            bool withheld =
                row->state == STATE_COARSE && id >= COLUMN_SCORE && id <= COLUMN_MAX_GAP;
            row->value[id] =
                sum->weight[id] > 0 && !withheld ? row->value[id] / sum->weight[id] : NAN;
        }
    }
    who_copy(&merged->who, &merge->who);
    reading_finish(merged);
    return merged;
}
