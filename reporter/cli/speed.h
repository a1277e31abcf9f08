/* Small workloads for the self-test. Each runs for `length_ns`, and returns its work a second. */
#pragma once

#include "common/sys/cpus.h"

/* A plain loop; and the same at the lowest priority. */
double speed_of_computing(int64_t length_ns);
double speed_left_over(int64_t length_ns);

/* Two threads that wake each other through pipes, on one of `cpus`; or on two, else NAN. */
double speed_of_waking(const CpuSet *cpus, int64_t length_ns);
double speed_of_waking_across(const CpuSet *cpus, int64_t length_ns);

/* Direct reads of a nameless file in /var/tmp; NAN where that cannot be done. */
double speed_of_io(int64_t length_ns);
