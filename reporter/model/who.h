/* A list of who had the time, in bounded memory. Time that does not fit goes to a row "other". */
#pragma once

#include "common/base.h"

typedef enum { WHO_TASK, WHO_IRQ, WHO_SOFTIRQ, WHO_OTHER, WHO_KINDS } WhoKind;
typedef enum { WHO_BY_PROCESS, WHO_BY_THREAD, WHO_BY_CGROUP, WHO_GROUPINGS } WhoBy;

extern const char *const who_kind_names[WHO_KINDS];
extern const char *const who_by_names[WHO_GROUPINGS];

/* The rows of kind WHO_OTHER. */
#define WHO_REST "other"
#define WHO_ENTRY "interrupt entry and exit"
#define WHO_INTERRUPTS "interrupts"
#define WHO_FLOOR "idle floor"
#define WHO_UNEXPLAINED "unexplained"

enum {
    WHO_NAME_SIZE = 192, /* a Kubernetes container's cgroup fits */
    WHO_ROW_LIMIT = 2048,
    WHO_ROWS_WRITTEN = 100,
};

/* The first four fields tell rows apart. */
typedef struct {
    WhoKind kind;
    int32_t pid;              /* 0 for none, or for several processes */
    bool own;                 /* the command that dtop runs */
    char name[WHO_NAME_SIZE]; /* printable */
    double seconds, count;    /* NAN where unknown */
} WhoRow;

/* Starts zeroed. */
typedef struct {
    WhoRow *rows;
    uint32_t count, capacity;
    uint16_t *index; /* a hash table of row numbers, from 1 */
} WhoList;

/* With no time and no count yet. Keeps the end of a name that is too long. */
WhoRow who_row(WhoKind kind, int32_t pid, const char *name);

void who_free(WhoList *list);
void who_clear(WhoList *list);
/* The row like `row`, or NULL. */
const WhoRow *who_find(const WhoList *list, const WhoRow *row);
void who_add(WhoList *list, const WhoRow *row);
void who_add_other(WhoList *list, const char *name, double seconds);
void who_add_all(WhoList *list, const WhoList *more);
void who_copy(WhoList *list, const WhoList *from);
/* Sums the rows of each name. One that was alone keeps its pid. */
void who_merge_names(WhoList *list);
double who_total_s(const WhoList *list);

/*
 * Sorts, largest first and WHO_OTHER last. Keeps `most` named rows of `least_s` or more, and a
 * third as many that have only a count. Where rows must go, the smaller ones are first summed by
 * name.
 */
void who_fold(WhoList *list, uint32_t most, double least_s);

/* Makes the list as it is written: in multiples of `unit_s` that add up to `total_s`. */
void who_balance(WhoList *list, double total_s, double unit_s);
