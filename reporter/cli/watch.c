#include "reporter/cli/watch.h"

#include "reporter/source/burners.h"

static Observer *observe(Run *run, const MonitorOptions *options)
{
    WhoRequest request = naming_request(run);
    request.cgroups |= options->view != NULL;
    Observer *observer = observer_open(&request);
    run->traced = observer->tracer;
    observer->request.cgroups = run->who_by == WHO_BY_CGROUP;
    if (!run->traced && !options->view)
        complain("%s would add %s", observer->lacking.text,
                 run->has_who    ? "the time of each interrupt, and short-lived processes by name"
                 : run->spike_ns ? "the names of what caused each spike"
                                 : "interrupts and short-lived processes to each phase's names");
    return observer;
}

int watch(Attachment *attachment, const MonitorOptions *options, Marks *marks, Error *error)
{
    Run *run = &attachment->run;
    bool keeps_all = options->recording || options->format->is_page;
    /* On a large machine this takes a while. */
    if (keeps_all || options->view || options->by != BY_CPU)
        run_describe_machine(run);
    run->has_gaps = options->gaps || (keeps_all && !attachment->sampler.no_burn);
    run->gaps_at_end = options->format->is_page && !options->recording;
    CLEANUP(observer_close)
    Observer *observer = run->has_who || run->spike_ns || marks ? observe(run, options) : NULL;
    CLEANUP(burner_feed_close) BurnerFeed live;
    return burner_feed_open(&live, &attachment->sampler, run, observer, marks, error)
               ? monitor(&live.feed, options, error)
               : EXIT_FAILURE;
}
