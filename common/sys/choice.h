/* Which CPUs to measure. */
#pragma once

#include "common/sys/cpus.h"

/* Without a list: those of our affinity mask, or of our whole cpuset; isolated ones are named. */
bool choose_cpus(const char *list, bool whole_cpuset, CpuSet *cpus, Error *error);
