/* Merges consecutive readings into one, where their counters are no longer to be had. */
#pragma once

#include "reporter/model/reading.h"

typedef struct RowSum RowSum;

typedef struct {
    uint64_t parts;
    RowSum *sums;
    WhoList who;
    Reading merged;
} Merge;

Merge merge_open(uint32_t count, bool with_gaps);
void merge_close(Merge *merge);

/* Starts afresh. */
void merge_clear(Merge *merge);

/* Leaves out its events. */
void merge_add(Merge *merge, const Reading *part);

/* Rows without a reading are left out of their CPU's figures. Valid until the next change. */
const Reading *merge_result(Merge *merge);
