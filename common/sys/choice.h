/* Which CPUs a new set takes. */
#pragma once

#include "common/sys/cpus.h"

/* `list` is NULL for the default, which leaves out isolated CPUs and says so. */
bool choose_cpus(const char *list, CpuSet *cpus, Error *error);
