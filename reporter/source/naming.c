#include "reporter/source/naming.h"

WhoRequest naming_request(const Run *run)
{
    CpuSet online = cpus_listed("online");
    WhoRequest request = {run_cpus(run), .cgroups = run->who_by == WHO_BY_CGROUP,
                          .spike_ns = run->spike_ns};
    /* /proc tells where each thread last ran, but not where a process did. */
    request.threads =
        run->who_by == WHO_BY_THREAD || cpus_first_outside(&online, &request.cpus) >= 0;
    CpuSet possible = cpus_listed("possible");
    if (cpus_count(&possible))
        cpus_intersect(&request.cpus, &possible);
    return request;
}

void naming_open(Naming *naming, const Run *run, Observer *observer)
{
    *naming = (Naming){run, observer};
    observer_collect(observer);
    observer->followers[FOLLOWER_INTERVAL] = &naming->gathering;
}

void naming_close(Naming *naming)
{
    if (naming->observer)
        naming->observer->followers[FOLLOWER_INTERVAL] = NULL;
    usages_clear(&naming->gathering);
    usages_clear(&naming->latest);
    who_free(&naming->total);
    who_free(&naming->regrouped);
}

void naming_collect(Naming *naming, Sampler *sampler)
{
    usages_clear(&naming->latest);
    observer_collect(naming->observer);
    naming->latest = naming->gathering;
    naming->gathering = (Usages){0};
    usages_on_idle(&naming->latest, naming->run, sampler->deltas);
    usages_on_idle(&naming->latest, naming->run, sampler->sums);
}

/* util is a share of the time that the host left, so the list's seconds are stretched to match. */
static void name_rows(const Naming *naming, WhoBy by, const Row *rows, uint32_t count,
                      double elapsed_s, WhoList *list)
{
    double lost_s = 0;
    double stretched_s = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        lost_s += row->lost_s;
        stretched_s += row->state == STATE_NONE ? 0 : row->lost_s * elapsed_s / row->span_s;
    }
    who_clear(list);
    usages_name(&naming->latest, by, naming->run->traced, rows, count, list);
    for (uint32_t i = 0; lost_s > 0 && i < list->count; i++)
        list->rows[i].seconds *= stretched_s / lost_s;
}

void naming_fill(Naming *naming, Reading *reading)
{
    name_rows(naming, naming->run->who_by, reading->cpus, reading->count,
              to_seconds(reading->elapsed_ns), &reading->who);
    who_add_all(&naming->total, &reading->who);
}

const WhoList *naming_regroup(Naming *naming, const Reading *reading, WhoBy by, int index)
{
    WhoRequest *request = &naming->observer->request;
    request->threads |= by == WHO_BY_THREAD || index != CPU_ALL;
    request->cgroups = by == WHO_BY_CGROUP || naming->run->who_by == WHO_BY_CGROUP;
    Reading part = {index == CPU_ALL ? reading->count : 1, reading->cpus + MAX(index, 0),
                    .elapsed_ns = reading->elapsed_ns};
    name_rows(naming, by, part.cpus, part.count, to_seconds(part.elapsed_ns), &naming->regrouped);
    reading_balance(&part, &naming->regrouped);
    return &naming->regrouped;
}
