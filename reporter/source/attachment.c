#include "reporter/source/attachment.h"

#include "common/segment/attach.h"
#include "common/sys/choice.h"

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

static bool find_cpus(Segment *segment, const SetRequest *request, CpuSet *cpus, Error *error)
{
    if (!request->no_burn)
        return starter_attach(segment, request, error) &&
               select_cpus(segment, request->cpus ? request->cpus : "all", cpus, error);
    Error ignored;
    if (set_find(segment, request->name, &ignored) != SET_RUNNING)
        *segment = SEGMENT_CLOSED;
    return choose_cpus(request->cpus, true, cpus, error);
}

bool attachment_is_passive(const Attachment *attachment)
{
    return attachment->sampler.no_burn ||
           atomic_load(&attachment->segment.data->parked) & PARKED_FOR_QUOTA;
}

bool attachment_open(Attachment *attachment, const SetRequest *request, Error *error)
{
    *attachment = ATTACHMENT_CLOSED;
    Segment *segment = &attachment->segment;
    Sampler *sampler = &attachment->sampler;
    CpuSet cpus;
    if (!find_cpus(segment, request, &cpus, error) ||
        !sampler_open(sampler, segment, &cpus, request->no_burn, error))
        return false;
    Run *run = &attachment->run;
    *run = (Run){.count = sampler->count, .cpus = must(calloc(sampler->count, sizeof(RunCpu)))};
    snprintf(run->set, sizeof run->set, "%s", request->name);
    snprintf(run->yielding, sizeof run->yielding, "%s",
             request->no_burn ? "no burners"
             : attachment_is_passive(attachment)
                 ? "asleep for a shared quota"
                 : yielding_name(atomic_load(&segment->data->yielding)));
    for (uint32_t i = 0; i < run->count; i++)
        run->cpus[i] = (RunCpu){sampler->probes[i].cpu, PLACE_UNKNOWN};
    return true;
}

void run_describe_machine(Run *run)
{
    Conditions here = conditions_here("");
    gethostname(run->host, sizeof run->host - 1);
    text_make_printable(run->host);
    snprintf(run->kernel, sizeof run->kernel, "%s", here.kernel);
    snprintf(run->cpu_model, sizeof run->cpu_model, "%s", here.cpu_model);
    for (uint32_t i = 0; i < run->count; i++)
        run->cpus[i].place = topology_of(run->cpus[i].id);
}

void attachment_close(Attachment *attachment)
{
    if (attachment->sampler.no_burn)
        segment_close(&attachment->segment);
    sampler_close(&attachment->sampler);
    set_detach(&attachment->segment);
    run_free(&attachment->run);
    *attachment = ATTACHMENT_CLOSED;
}
