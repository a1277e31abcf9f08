/* Words for the kernel's numbers: interrupt vectors and softirqs. */
#pragma once

#include "common/base.h"

/* NULL for one that has no name here. */
const char *name_of_vector(int32_t vector);
const char *name_of_softirq(int32_t number);
/* For a row of /proc/interrupts that is not a device's, such as "LOC". */
const char *name_of_interrupt_row(const char *label);
