#include "reporter/who/usage.h"

#include "common/clock.h"

#include <math.h>
#include <stddef.h>

enum { USAGE_LIMIT = 1 << 14, MOST_AFTER_COMPACTING = USAGE_LIMIT * 3 / 4 };

static int by_identity(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(Usage, ns));
}

static int largest_first(const void *left, const void *right)
{
    double a = fmax(((const Usage *)left)->ns, 0);
    double b = fmax(((const Usage *)right)->ns, 0);
    return (a < b) - (a > b);
}

static void merge_alike(Usages *usages)
{
    qsort(usages->all, usages->count, sizeof(Usage), by_identity);
    Usage *sum = usages->all;
    for (const Usage *next = sum + 1; next < usages->all + usages->count; next++) {
        if (by_identity(sum, next) != 0) {
            *++sum = *next;
            continue;
        }
        sum->ns += next->ns;
        sum->count += next->count;
        sum->on_burner_ns += next->on_burner_ns;
        sum->on_idle_ns += next->on_idle_ns;
    }
    usages->count = (uint32_t)(sum + 1 - usages->all);
}

static void compact(Usages *usages)
{
    merge_alike(usages);
    if (usages->count <= MOST_AFTER_COMPACTING)
        return;
    /* There are fewer CPUs than half the limit, so this makes room. */
    qsort(usages->all, usages->count, sizeof(Usage), largest_first);
    for (Usage *small = usages->all + USAGE_LIMIT / 4; small < usages->all + usages->count; small++)
        *small = (Usage){small->cpu,
                         WHO_OTHER,
                         .name = WHO_REST,
                         .ns = fmax(small->ns, 0),
                         .count = NAN,
                         .on_burner_ns = small->on_burner_ns,
                         .on_idle_ns = small->on_idle_ns};
    merge_alike(usages);
}

void usages_add(Usages *usages, const Usage *usage)
{
    if (usages->count == USAGE_LIMIT)
        compact(usages);
    usages->all = array_grow(usages->all, usages->count, sizeof *usage);
    usages->all[usages->count++] = *usage;
}

void usages_clear(Usages *usages)
{
    free(usages->all);
    *usages = (Usages){0};
}

void usages_on_idle(const Usages *usages, const Run *run, Delta *deltas)
{
    for (uint32_t i = 0; i < usages->count; i++) {
        int index = run_index_of(run, usages->all[i].cpu);
        if (index >= 0)
            deltas[index].idle_handlers_ns += (int64_t)usages->all[i].on_idle_ns;
    }
}

static WhoRow row_of(const Usage *usage, WhoBy by)
{
    WhoRow row;
    if (usage->kind != WHO_TASK || by == WHO_BY_PROCESS)
        row = who_row(usage->kind, usage->pid, usage->name);
    else if (by == WHO_BY_THREAD)
        row = who_row(WHO_TASK, usage->tid, *usage->thread ? usage->thread : usage->name);
    else
        row = who_row(WHO_TASK, 0, *usage->cgroup ? usage->cgroup : "unknown cgroup");
    row.own = usage->own;
    row.seconds = usage->ns / (double)NS_PER_S;
    row.count = usage->count;
    return row;
}

double usages_name(const Usages *usages, WhoBy by, bool traced, const Row *rows, uint32_t count,
                   WhoList *list)
{
    CpuSet read = {0};
    CpuSet coarse = {0};
    double used_s = 0;
    double floor_s = 0;
    double irq_s = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        if (row->state == STATE_NONE)
            continue;
        cpus_add(&read, (uint32_t)row->cpu);
        if (row->state == STATE_COARSE)
            cpus_add(&coarse, (uint32_t)row->cpu);
        double calibrated_s =
            (row->value[COLUMN_TASK] + row->value[COLUMN_IRQ]) / 100 * row->span_s;
        used_s += calibrated_s;
        floor_s += calibrated_s - row->lost_s;
        irq_s += row->irq_s;
    }

    for (uint32_t i = 0; i < usages->count; i++) {
        const Usage *usage = &usages->all[i];
        if (!cpus_has(&read, usage->cpu))
            continue;
        WhoRow row = row_of(usage, by);
        who_add(list, &row);
        irq_s -= (usage->on_burner_ns + (cpus_has(&coarse, usage->cpu) ? usage->on_idle_ns : 0)) /
                 (double)NS_PER_S;
    }
    who_add_other(list, traced ? WHO_ENTRY : WHO_INTERRUPTS, irq_s);
    who_add_other(list, WHO_FLOOR, floor_s);
    return used_s;
}
