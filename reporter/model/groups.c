#include "reporter/model/groups.h"

#include <stdio.h>

/* What the CPUs of one group have in common. A kernel without NUMA has one node, and no name for
 * it. */
static Place shared_place(Place place, Level by)
{
    return (Place){by == BY_CORE ? place.core : -1, by == BY_NODE ? -1 : place.socket,
                   by == BY_NODE ? MAX(place.node, 0) : -1};
}

typedef struct {
    Place place;
    uint32_t index;
} Placed;

/* Unknown ids come last. */
static int compare_places(const Place *a, const Place *b)
{
    const int64_t keys[] = {(int64_t)(uint32_t)a->node - (uint32_t)b->node,
                            (int64_t)(uint32_t)a->socket - (uint32_t)b->socket,
                            (int64_t)(uint32_t)a->core - (uint32_t)b->core};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i])
            return keys[i] < 0 ? -1 : 1;
    return 0;
}

static int by_place(const void *left, const void *right)
{
    const Placed *a = left;
    const Placed *b = right;
    int order = compare_places(&a->place, &b->place);
    return order ? order : (int)a->index - (int)b->index;
}

static uint32_t *order_by(const Run *run, Level by)
{
    AUTO_FREE Placed *placed = must(calloc(run->count, sizeof *placed));
    for (uint32_t i = 0; i < run->count; i++)
        placed[i] =
            (Placed){by == BY_CPU ? run->cpus[i].place : shared_place(run->cpus[i].place, by), i};
    qsort(placed, run->count, sizeof *placed, by_place);
    uint32_t *order = must(calloc(run->count, sizeof *order));
    for (uint32_t i = 0; i < run->count; i++)
        order[i] = placed[i].index;
    return order;
}

uint32_t *run_order_by_place(const Run *run)
{
    return order_by(run, BY_CPU);
}

static void describe(Group *group, const Run *source, const uint32_t *members, bool several_sockets)
{
    CpuSet cpus = {0};
    for (uint32_t i = 0; i < group->size; i++)
        cpus_add(&cpus, source->cpus[members[group->first + i]].id);
    group->cpu_list = cpus_format(&cpus);
    const Place *place = &group->place;
    if (place->core >= 0 && several_sockets)
        snprintf(group->label, sizeof group->label, "%d:%d", place->socket, place->core);
    else
        snprintf(group->label, sizeof group->label, "%d",
                 place->core >= 0 ? place->core : MAX(place->socket, place->node));
}

/* Rows go by rising id, which for a group is that of its first CPU. */
static int by_id(const void *left, const void *right)
{
    return (int)((const RunCpu *)left)->id - (int)((const RunCpu *)right)->id;
}

static void form_groups(GroupFeed *grouping, const Run *source)
{
    Run *run = &grouping->run;
    bool several_sockets = false;
    for (uint32_t i = 0; i < source->count; i++) {
        const RunCpu *cpu = &source->cpus[grouping->members[i]];
        Place place = shared_place(cpu->place, run->by);
        if (i == 0 || compare_places(&place, &grouping->groups[run->count - 1].place) != 0) {
            grouping->groups[run->count] = (Group){place, i};
            run->cpus[run->count] = *cpu;
            run->cpus[run->count].group = &grouping->groups[run->count];
            run->count++;
        }
        grouping->groups[run->count - 1].size++;
        several_sockets |= cpu->place.socket != source->cpus[0].place.socket;
    }
    for (uint32_t i = 0; i < run->count; i++)
        describe(&grouping->groups[i], source, grouping->members, several_sockets);
    qsort(run->cpus, run->count, sizeof *run->cpus, by_id);
}

static const Reading *group_rows(GroupFeed *grouping, const Reading *reading)
{
    Reading *grouped = &grouping->grouped;
    const Reading own = *grouped;
    *grouped = *reading;
    grouped->count = own.count;
    grouped->cpus = own.cpus;
    grouped->gaps = own.gaps;
    for (uint32_t i = 0; i < own.count; i++) {
        const RunCpu *first = &grouping->run.cpus[i];
        const uint32_t *members = grouping->members + first->group->first;
        if (own.gaps)
            own.gaps[i] = (GapCounts){0};
        for (uint32_t j = 0; j < first->group->size; j++) {
            grouping->scratch[j] = reading->cpus[members[j]];
            if (own.gaps)
                gapcounts_add(&own.gaps[i], &reading->gaps[members[j]]);
        }
        own.cpus[i] = row_total(grouping->scratch, first->group->size);
        own.cpus[i].cpu = (int)first->id;
        own.cpus[i].group = first->group;
    }
    return grouped;
}

static Next next(Feed *feed, int wake_fd, bool last, const Reading **reading, Error *error)
{
    Next step = feed->source->next(feed->source, wake_fd, last, reading, error);
    if (step == NEXT_READY)
        *reading = group_rows((GroupFeed *)feed, *reading);
    return step;
}

static const Reading *summary(Feed *feed)
{
    return group_rows((GroupFeed *)feed, feed->source->summary(feed->source));
}

bool group_feed_open(GroupFeed *grouping, Feed *source, Level by, Error *error)
{
    const Run *whole = source->run;
    *grouping = (GroupFeed){{&grouping->run, next, summary, source}};
    for (const RunCpu *cpu = whole->cpus; cpu < whole->cpus + whole->count; cpu++)
        if (cpu->place.core < 0 || cpu->place.socket < 0)
            return fail(error,
                        "--by %s needs the place of CPU %u, which is not known; sysfs has it for "
                        "online CPUs, and --record keeps it",
                        level_names[by], cpu->id);
    Run *run = &grouping->run;
    *run = *whole;
    run->by = by;
    run->whole = whole;
    run->count = 0;
    run->cpus = must(calloc(whole->count, sizeof *run->cpus));
    grouping->groups = must(calloc(whole->count, sizeof *grouping->groups));
    grouping->scratch = must(calloc(whole->count, sizeof *grouping->scratch));
    grouping->members = order_by(whole, by);
    form_groups(grouping, whole);
    grouping->grouped = reading_open(run->count, run->has_gaps);
    return true;
}

void group_feed_close(GroupFeed *grouping)
{
    for (uint32_t i = 0; i < grouping->run.count; i++)
        free(grouping->groups[i].cpu_list);
    free(grouping->groups);
    free(grouping->members);
    free(grouping->scratch);
    free(grouping->grouped.cpus);
    free(grouping->grouped.gaps);
    run_free(&grouping->run);
}
