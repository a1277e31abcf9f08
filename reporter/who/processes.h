/* Without BPF: the time of the processes that /proc shows this user, and of their ended children.
 */
#pragma once

#include "reporter/who/tracer.h"

typedef struct Seen Seen;

/* Processes, or the threads of one, by rising id. */
typedef struct {
    Seen *all;
    uint32_t count;
} SeenList;

/* Starts zeroed. */
typedef struct {
    SeenList seen;
    int64_t unclaimed_ns; /* named time of ended processes that no parent has shown yet */
    int64_t scanned_ns;   /* on CLOCK_BOOTTIME */
} Processes;

/* Adds all time since the last call; the first adds none. A task counts where it last ran. */
void processes_collect(Processes *processes, const WhoRequest *request, Usages *usages);
void processes_close(Processes *processes);
