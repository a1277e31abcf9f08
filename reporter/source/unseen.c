#include "reporter/source/unseen.h"

void unseen_check(Sampler *sampler)
{
    bool any = cpulock_held(&sampler->locks, CPU_BURNING, 0, CPU_LIMIT - 1);
    bool ours_lives = any && sampler->segment->data && segment_launcher(sampler->segment) >= 0;
    for (Probe *probe = sampler->probes; probe < sampler->probes + sampler->count; probe++) {
        probe->has_unseen_burner =
            any && !(ours_lives && cpus_has(&sampler->segment->cpus, probe->cpu)) &&
            cpulock_held(&sampler->locks, CPU_BURNING, probe->cpu, probe->cpu);
        probe->had_unseen_burner |= probe->has_unseen_burner;
    }
}

void unseen_spoil(Sampler *sampler)
{
    unseen_check(sampler);
    for (uint32_t i = 0; i < sampler->count; i++) {
        Probe *probe = &sampler->probes[i];
        if (probe->had_unseen_burner)
            sampler->deltas[i].fault = "the CPU has a burner of another set";
        probe->had_unseen_burner = probe->has_unseen_burner;
    }
}
