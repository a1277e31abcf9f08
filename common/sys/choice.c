#include "common/sys/choice.h"

/* Those that isolcpus keeps out of `allowed`, though our cpuset has them. */
static CpuSet find_isolated(const CpuSet *allowed, const CpuSet *permitted)
{
    CpuSet isolated = cpus_listed("isolated");
    cpus_intersect(&isolated, permitted);
    cpus_subtract(&isolated, allowed);
    return isolated;
}

/* A CPU named outright may lie outside our affinity mask, but not outside our cpuset. */
bool choose_cpus(const char *list, bool whole_cpuset, CpuSet *cpus, Error *error)
{
    CpuSet allowed = cpus_allowed();
    CpuSet permitted = cpus_permitted();
    CpuSet pool = find_isolated(&allowed, &permitted);
    if (whole_cpuset) {
        allowed = permitted;
        cpus_subtract(&allowed, &pool);
    }
    AUTO_FREE char *isolated = cpus_format(&pool);
    if (!list) {
        if (*isolated)
            complain("isolated CPUs %s are left out; '-P all' takes them in", isolated);
        *cpus = allowed;
        return true;
    }
    cpus_unite(&pool, &allowed);
    return cpus_select(list, &pool, &permitted, cpus, error);
}
