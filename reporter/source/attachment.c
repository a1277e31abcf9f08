#include "reporter/source/attachment.h"

#include "common/segment/attach.h"

#include <stdio.h>

static bool select_cpus(const Segment *segment, const char *list, CpuSet *cpus, Error *error)
{
    if (!cpus_parse(list, &segment->cpus, cpus, error))
        return false;
    if (cpus_count(cpus) > 0 && cpus_first_outside(cpus, &segment->cpus) < 0)
        return true;
    AUTO_FREE char *covered = cpus_format(&segment->cpus);
    return fail(error, "set '%s' runs on CPUs %s, not on all of %s; start another set with -N",
                segment->name, covered, list);
}

bool attachment_open(Attachment *attachment, const SetRequest *request, Error *error)
{
    *attachment = (Attachment){.segment = SEGMENT_CLOSED};
    Segment *segment = &attachment->segment;
    Sampler *sampler = &attachment->sampler;
    CpuSet cpus;
    if (!starter_attach(segment, request, error) ||
        !select_cpus(segment, request->cpus ? request->cpus : "all", &cpus, error) ||
        !sampler_open(sampler, segment, &cpus, error))
        return false;
    Run *run = &attachment->run;
    *run = (Run){.count = sampler->count, .cpus = must(calloc(sampler->count, sizeof(RunCpu)))};
    snprintf(run->set, sizeof run->set, "%s", segment->name);
    snprintf(run->yielding, sizeof run->yielding, "%s",
             yielding_name(atomic_load(&segment->data->yielding)));
    for (uint32_t i = 0; i < run->count; i++)
        run->cpus[i] = (RunCpu){sampler->probes[i].cpu, PLACE_UNKNOWN};
    return true;
}

void attachment_close(Attachment *attachment)
{
    sampler_close(&attachment->sampler);
    set_detach(&attachment->segment);
    run_free(&attachment->run);
}
