/* Notices other sets' burners, which the kernel's counters would give as load. For --no-burn. */
#pragma once

#include "reporter/source/sampler.h"

/* Notes on each probe whether its CPU has one now. */
void unseen_check(Sampler *sampler);

/* Checks, and spoils the delta of each CPU that has had one since the zero. */
void unseen_spoil(Sampler *sampler);
