/* The figures of a reading: the one table from which every output format is made. */
#pragma once

typedef enum {
    COLUMN_UTIL,
    COLUMN_TASK,
    COLUMN_IRQ,
    COLUMN_STEAL,
    COLUMN_TICK,
    COLUMN_SCORE,
    COLUMN_PERF,
    COLUMN_MAX_GAP,
    COLUMN_NOISE,
    COLUMN_COUNT
} ColumnId;

typedef enum { TOTAL_MEAN, TOTAL_SUM, TOTAL_MAX } Total;

typedef struct {
    const char *name;
    Total total;       /* how the `all` row is made */
    int decimals;      /* in machine-readable formats */
    int text_decimals; /* for people */
    int text_width;    /* 0 keeps it out of the table */
    const char *metric;
    int metric_shift; /* decimal places from its unit to the metric's base unit */
    const char *help;
} Column;

extern const Column columns[COLUMN_COUNT];
