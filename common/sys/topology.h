/* Where a CPU lies in the machine, from sysfs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The kernel's ids; -1 where it gives none. A core's id is unique only within its socket. */
typedef struct {
    int32_t core, socket, node;
} Place;

#define PLACE_UNKNOWN ((Place){-1, -1, -1})

Place topology_of(uint32_t cpu);

static inline bool place_same_core(Place a, Place b)
{
    return a.core >= 0 && a.core == b.core && a.socket == b.socket;
}
