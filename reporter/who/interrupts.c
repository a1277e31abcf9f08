#include "reporter/who/interrupts.h"

#include "reporter/who/names.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

Interrupts interrupts_open(WhoKind kind)
{
    KernelFile file = kernel_file_open(kind == WHO_IRQ ? "/proc/interrupts" : "/proc/softirqs");
    file.in_pieces = true;
    return (Interrupts){kind, file};
}

void interrupts_close(Interrupts *interrupts)
{
    kernel_file_close(&interrupts->file);
    free(interrupts->before);
}

static size_t line_length(const char *line)
{
    return strcspn(line, "\n");
}

static const char *next_line(const char *line)
{
    line += line_length(line);
    return line + (*line == '\n');
}

/* Moves on past a count, if the line has another. */
static bool read_count(const char **at, uint32_t *count)
{
    *at += strspn(*at, " ");
    char *end = NULL;
    if (!isdigit((unsigned char)**at))
        return false;
    *count = (uint32_t)strtoul(*at, &end, 10);
    *at = end;
    return true;
}

/* A device's row ends with its name, after two spaces; the others end with a description. */
static void name_row(Usage *usage, const char *line)
{
    char label[16];
    line += strspn(line, " ");
    snprintf(label, sizeof label, "%.*s", (int)strcspn(line, ":\n"), line);
    const char *end = line + line_length(line);
    const char *last = end;
    while (last > line + 1 && !(last[-1] == ' ' && last[-2] == ' '))
        last--;
    const char *known = usage->kind == WHO_SOFTIRQ ? label : name_of_interrupt_row(label);
    snprintf(usage->name, sizeof usage->name, "%.*s",
             known ? (int)strlen(known) : (int)(end - last), known ? known : last);
}

/* The table's heading gives each column's CPU. */
static void compare_rows(WhoKind kind, const char *heading, const char *before, const char *now,
                         const CpuSet *cpus, Usages *usages)
{
    Usage usage = {.kind = kind, .ns = NAN};
    name_row(&usage, now);
    before += strcspn(before, ":\n");
    now += strcspn(now, ":\n");
    if (*before++ != ':' || *now++ != ':')
        return;
    for (uint32_t old = 0, count = 0; read_count(&before, &old) && read_count(&now, &count);) {
        heading += strspn(heading, " CPU");
        if (!read_count(&heading, &usage.cpu))
            return;
        usage.count = count - old;
        if (count != old && usage.cpu < CPU_LIMIT && cpus_has(cpus, usage.cpu))
            usages_add(usages, &usage);
    }
}

static bool same_start(const char *a, const char *b, size_t length)
{
    return strncmp(a, b, length + 1) == 0;
}

void interrupts_between(WhoKind kind, const char *before, const char *now, const CpuSet *cpus,
                        Usages *usages)
{
    const char *heading = now;
    if (!same_start(before, now, line_length(now))) /* A CPU has come or gone. */
        return;
    for (now = next_line(now); *now; now = next_line(now)) {
        const char *old = next_line(before);
        while (*old && !same_start(old, now, strcspn(now, ":\n")))
            old = next_line(old);
        if (*old && !same_start(old, now, line_length(now)))
            compare_rows(kind, heading, old, now, cpus, usages);
        before = *old ? old : before;
    }
}

void interrupts_collect(Interrupts *interrupts, const CpuSet *cpus, Usages *usages)
{
    if (!kernel_file_read(&interrupts->file))
        return;
    if (interrupts->before)
        interrupts_between(interrupts->kind, interrupts->before, interrupts->file.text, cpus,
                           usages);
    free(interrupts->before);
    interrupts->before = must(strdup(interrupts->file.text));
}
