/* The life of one burner: spin, explain each gap, make way, and stay on its CPU. */
#pragma once

#include "burner/roll.h"
#include "burner/timebase.h"
#include "common/segment.h"

_Noreturn void burn(SegmentData *data, uint32_t index, uint32_t cpu, Timebase timebase, Roll *roll);

/* For the launcher: sends the burners to sleep, or wakes them. */
void burn_set_parked(SegmentData *data, bool parked);
