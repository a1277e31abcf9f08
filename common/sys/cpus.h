/* Sets of CPU ids, and the lists that name them. */
#pragma once

#include "common/error.h"

#include <sys/types.h>

enum { CPU_LIMIT = 8192 };

/* Laid out as the kernel's affinity mask. */
typedef struct {
    uint64_t words[CPU_LIMIT / 64];
} CpuSet;

static inline bool cpus_has(const CpuSet *set, uint32_t cpu)
{
    return set->words[cpu / 64] >> (cpu % 64) & 1;
}

static inline void cpus_add(CpuSet *set, uint32_t cpu)
{
    set->words[cpu / 64] |= UINT64_C(1) << (cpu % 64);
}

uint32_t cpus_count(const CpuSet *set);
void cpus_intersect(CpuSet *set, const CpuSet *other);
void cpus_subtract(CpuSet *set, const CpuSet *other);
void cpus_unite(CpuSet *set, const CpuSet *other);

/* Parses "0,2,4-7". The open forms "12-" and "all" select from `open_pool`. */
bool cpus_parse(const char *list, const CpuSet *open_pool, CpuSet *set, Error *error);

/* Returns the shortest list for the set, newly allocated. */
char *cpus_format(const CpuSet *set);

/* The lowest id in `set` that `pool` lacks, or -1. */
int cpus_first_outside(const CpuSet *set, const CpuSet *pool);

/* The CPUs of the caller's affinity mask. */
CpuSet cpus_allowed(void);

/* One of the kernel's lists, such as "online" or "isolated"; empty if there is none. */
CpuSet cpus_listed(const char *name);

/* The CPUs of the caller's cpuset. */
CpuSet cpus_permitted(void);

/* Parses a list, which must select at least one CPU, and only permitted ones. */
bool cpus_select(const char *list, const CpuSet *open_pool, const CpuSet *permitted, CpuSet *set,
                 Error *error);

/* Pid 0 is the caller. Both set errno on failure. */
bool cpus_confine(pid_t pid, const CpuSet *set);
bool cpus_pin(pid_t pid, uint32_t cpu);

/* Lets a process run on every CPU that its cpuset permits. */
void cpus_unpin(pid_t pid);
