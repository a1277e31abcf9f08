#include "reporter/model/run.h"

#include <math.h>

void run_free(Run *run)
{
    free(run->cpus);
    run->cpus = NULL;
}

double run_noise_pct(const Run *run)
{
    double sum = 0;
    for (const RunCpu *cpu = run->cpus; cpu < run->cpus + run->count; cpu++)
        sum += baseline_known(&cpu->baseline) ? cpu->baseline.noise_pct : NAN;
    return sum / run->count;
}

char *run_cpu_list(const Run *run)
{
    CpuSet cpus = {0};
    for (uint32_t i = 0; i < run->count; i++)
        cpus_add(&cpus, run->cpus[i].id);
    return cpus_format(&cpus);
}
