#include "reporter/cli/watch.h"

#include "reporter/source/burners.h"

#include <stdio.h>

/* Only a recording needs this, and on a large machine it takes a while. */
static void describe_machine(Run *run)
{
    Conditions here = conditions_here("");
    gethostname(run->host, sizeof run->host - 1);
    snprintf(run->kernel, sizeof run->kernel, "%s", here.kernel);
    snprintf(run->cpu_model, sizeof run->cpu_model, "%s", here.cpu_model);
    for (RunCpu *cpu = run->cpus; cpu < run->cpus + run->count; cpu++)
        cpu->place = topology_of(cpu->id);
}

bool watch(Attachment *attachment, const MonitorOptions *options, Error *error)
{
    if (options->recording)
        describe_machine(&attachment->run);
    attachment->run.has_gaps =
        options->gaps || (options->recording && !attachment->sampler.no_burn);
    CLEANUP(burner_feed_close) BurnerFeed live;
    return burner_feed_open(&live, &attachment->sampler, &attachment->run, error) &&
           monitor(&live.feed, options, error);
}
