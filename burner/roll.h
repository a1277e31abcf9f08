/* How many of a set's burners are runnable, so that each can tell if anything else is. */
#pragma once

#include "common/cpus.h"

#include <stdatomic.h>

/* In memory that the launcher shares with its burners, and not with readers. */
typedef struct {
    _Atomic uint32_t awake;
    _Atomic bool marks[CPU_LIMIT]; /* by slot, so that the launcher can strike off a dead burner */
} Roll;

static inline void roll_mark(Roll *roll, uint32_t index, bool awake)
{
    if (atomic_exchange(&roll->marks[index], awake) != awake)
        atomic_fetch_add(&roll->awake, awake ? 1 : UINT32_MAX);
}
