/* Divides an interval between the host, interrupts, tasks and free time. */
#pragma once

#include "reporter/model/delta.h"

/* Nanoseconds. The first five add up to the interval. */
typedef struct {
    double reported_steal; /* what the kernel's steal clock knows of */
    double running;        /* the burner ran, as far as this kernel knows */
    double idle, irq, task;
    double unreported_steal; /* brief host interrupts, strewn over `running`, `irq` and `task` */
} Shares;

Shares shares_of(const Delta *delta, int64_t idle_ns);
