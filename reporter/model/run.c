#include "reporter/model/run.h"

#include <math.h>

const char *const level_names[] = {"cpu", "core", "socket", "node"};

void run_free(Run *run)
{
    free(run->cpus);
    run->cpus = NULL;
}

double run_noise_pct(const Run *run)
{
    run = run->whole ? run->whole : run;
    double sum = 0;
    for (const RunCpu *cpu = run->cpus; cpu < run->cpus + run->count; cpu++)
        sum += baseline_known(&cpu->baseline) ? cpu->baseline.noise_pct : NAN;
    return sum / run->count;
}

CpuSet run_cpus(const Run *run)
{
    run = run->whole ? run->whole : run;
    CpuSet cpus = {0};
    for (uint32_t i = 0; i < run->count; i++)
        cpus_add(&cpus, run->cpus[i].id);
    return cpus;
}

char *run_cpu_list(const Run *run)
{
    CpuSet cpus = run_cpus(run);
    return cpus_format(&cpus);
}

static int by_id(const void *id, const void *cpu)
{
    return (int)*(const uint32_t *)id - (int)((const RunCpu *)cpu)->id;
}

int run_index_of(const Run *run, uint32_t id)
{
    const RunCpu *cpu = bsearch(&id, run->cpus, run->count, sizeof *cpu, by_id);
    return cpu ? (int)(cpu - run->cpus) : -1;
}

Feed *feed_origin(Feed *feed)
{
    while (feed->source)
        feed = feed->source;
    return feed;
}

const Reading *feed_pass_summary(Feed *feed)
{
    return feed->source->summary(feed->source);
}
