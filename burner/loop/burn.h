/* The life of one burner: spin, account for each gap, make way, and stay on its CPU. */
#pragma once

#include "burner/policy/rate.h"
#include "common/segment/segment.h"

/* `index` is the burner's slot. */
_Noreturn void burn(const Segment *segment, uint32_t index, uint32_t cpu, Rate rate);

/* For the launcher: sends the burners to sleep for these reasons, or with none wakes them. */
void burn_set_parked(SegmentData *data, uint32_t reasons);
