/* Small workloads for the self-test. Each runs for `length_ns`, and returns its work a second. */
#pragma once

#include <stdint.h>

/* A plain loop at nice 19. */
double speed_of_computing(int64_t length_ns);

/* Two threads that wake each other through pipes, on one CPU; or on two, if there are two. */
double speed_of_waking(int64_t length_ns);
double speed_of_waking_across(int64_t length_ns);

/* Direct reads of a nameless file in /var/tmp; NAN where that cannot be done. */
double speed_of_io(int64_t length_ns);
