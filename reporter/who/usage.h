/* Time by CPU and by task or handler, as it is collected, and its grouping into a list of names. */
#pragma once

#include "reporter/model/run.h"

/* What comes before `ns` tells entries apart, byte by byte. */
typedef struct {
    uint32_t cpu;
    WhoKind kind;
    int32_t pid, tid; /* 0 for several */
    uint32_t own;
    char name[48];   /* of the process or the handler */
    char thread[20]; /* empty if it is that too */
    char cgroup[WHO_NAME_SIZE];

    double ns, count;                /* NAN where unknown */
    double on_burner_ns, on_idle_ns; /* the parts of a handler's time that hit no other task */
} Usage;

/* Starts zeroed. */
typedef struct {
    Usage *all;
    uint32_t count;
} Usages;

/* Beyond a limit, like entries are merged, and then the smallest become "other". */
void usages_add(Usages *usages, const Usage *usage);
void usages_clear(Usages *usages);

/* Gives each CPU of the run the handlers' time that fell into its idling. */
void usages_on_idle(const Usages *usages, const Run *run, Delta *deltas);

/*
 * Adds the entries of the rows' CPUs to `list`, and then what only burners see: the floor, and the
 * part of the interrupts that is outside their handlers, or without `traced` all of them.
 * Returns the CPU seconds that the rows show.
 */
double usages_name(const Usages *usages, WhoBy by, bool traced, const Row *rows, uint32_t count,
                   WhoList *list);
