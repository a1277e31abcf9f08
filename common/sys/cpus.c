#include "common/sys/cpus.h"

#include "common/file.h"

#include <ctype.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

uint32_t cpus_count(const CpuSet *set)
{
    return (uint32_t)CPU_COUNT_S(sizeof *set, (const cpu_set_t *)set);
}

void cpus_subtract(CpuSet *set, const CpuSet *other)
{
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] &= ~other->words[i];
}

void cpus_unite(CpuSet *set, const CpuSet *other)
{
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] |= other->words[i];
}

void cpus_intersect(CpuSet *set, const CpuSet *other)
{
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] &= other->words[i];
}

static void skip_spaces(const char **at)
{
    while (isspace((unsigned char)**at))
        (*at)++;
}

/* Reads an id and the spaces after it. Leaves *id alone where there is none. */
static bool read_id(const char **at, unsigned long *id)
{
    if (!isdigit((unsigned char)**at))
        return false;
    char *end = NULL;
    *id = strtoul(*at, &end, 10);
    *at = end;
    skip_spaces(at);
    return true;
}

static bool read_range(const char **at, const CpuSet *open_pool, CpuSet *set, Error *error)
{
    unsigned long first = 0;
    unsigned long last = CPU_LIMIT - 1;
    bool open = false;
    if (strncasecmp(*at, "all", 3) == 0) {
        *at += 3;
        skip_spaces(at);
        open = true;
    } else if (!read_id(at, &first)) {
        return fail(error, "not a CPU list such as 0,2,4-7");
    } else if (**at == '-') {
        (*at)++;
        skip_spaces(at);
        open = !read_id(at, &last);
    } else {
        last = first;
    }
    if (first >= CPU_LIMIT || last >= CPU_LIMIT)
        return fail(error, "no such CPU; ids end at %d", CPU_LIMIT - 1);
    if (first > last)
        return fail(error, "the range %lu-%lu runs backwards", first, last);
    for (unsigned long word = first / 64; word <= last / 64; word++) {
        uint64_t from = word == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX;
        uint64_t to = word == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX;
        set->words[word] |= from & to & (open ? open_pool->words[word] : UINT64_MAX);
    }
    return true;
}

bool cpus_parse(const char *list, const CpuSet *open_pool, CpuSet *set, Error *error)
{
    *set = (CpuSet){0};
    const char *at = list;
    skip_spaces(&at);
    do {
        if (!read_range(&at, open_pool, set, error))
            return fail_within(error, "'%.200s'", list);
        if (*at == ',')
            at++;
        skip_spaces(&at);
    } while (*at);
    return true;
}

char *cpus_format(const CpuSet *set)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    const char *separator = "";
    for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++) {
        if (!cpus_has(set, cpu))
            continue;
        uint32_t first = cpu;
        while (cpu + 1 < CPU_LIMIT && cpus_has(set, cpu + 1))
            cpu++;
        fprintf(stream, "%s%u", separator, first);
        if (cpu > first)
            fprintf(stream, "-%u", cpu);
        separator = ",";
    }
    fclose(stream);
    return must(text);
}

int cpus_first_outside(const CpuSet *set, const CpuSet *pool)
{
    for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++)
        if (cpus_has(set, cpu) && !cpus_has(pool, cpu))
            return (int)cpu;
    return -1;
}

CpuSet cpus_allowed(void)
{
    CpuSet set = {0};
    sched_getaffinity(0, sizeof set, (cpu_set_t *)&set);
    return set;
}

CpuSet cpus_listed(const char *name)
{
    char list[4096];
    file_read_value("/sys/devices/system/cpu", name, list, sizeof list);
    CpuSet set;
    Error ignored;
    return cpus_parse(list, &(CpuSet){0}, &set, &ignored) ? set : (CpuSet){0};
}

CpuSet cpus_permitted(void)
{
    CpuSet allowed = cpus_allowed();
    cpus_unpin(0);
    CpuSet permitted = cpus_allowed();
    cpus_confine(0, &allowed);
    return permitted;
}

bool cpus_select(const char *list, const CpuSet *open_pool, const CpuSet *permitted, CpuSet *set,
                 Error *error)
{
    if (!cpus_parse(list, open_pool, set, error))
        return false;
    AUTO_FREE char *available = cpus_format(permitted);
    int stray = cpus_first_outside(set, permitted);
    if (stray >= 0)
        return fail(error, "CPU %d is absent, offline or outside this cpuset; available: %s", stray,
                    available);
    return cpus_count(set) > 0 ||
           fail(error, "'%s' selects no CPU; available: %s", list, available);
}

bool cpus_confine(pid_t pid, const CpuSet *set)
{
    return sched_setaffinity(pid, sizeof *set, (const cpu_set_t *)set) == 0;
}

bool cpus_pin(pid_t pid, uint32_t cpu)
{
    CpuSet set = {0};
    cpus_add(&set, cpu);
    return cpus_confine(pid, &set);
}

void cpus_unpin(pid_t pid)
{
    CpuSet every;
    memset(&every, 0xff, sizeof every);
    cpus_confine(pid, &every);
}
