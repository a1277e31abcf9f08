/* Without BPF: how many interrupts or softirqs there were, by the kernel's table of counts. */
#pragma once

#include "common/sys/kernel_file.h"
#include "reporter/who/usage.h"

typedef struct {
    WhoKind kind;
    KernelFile file;
    char *before; /* the table as last read, or NULL */
} Interrupts;

/* `kind` is WHO_IRQ or WHO_SOFTIRQ. */
Interrupts interrupts_open(WhoKind kind);
void interrupts_close(Interrupts *interrupts);

/* Adds the counts since the last call; the first adds none. */
void interrupts_collect(Interrupts *interrupts, const CpuSet *cpus, Usages *usages);

/* The same between two texts of /proc/interrupts or /proc/softirqs. */
void interrupts_between(WhoKind kind, const char *before, const char *now, const CpuSet *cpus,
                        Usages *usages);
