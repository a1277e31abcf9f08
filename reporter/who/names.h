/* Words for the kernel's numbers: interrupt vectors, softirqs and cgroup ids. */
#pragma once

#include "reporter/model/who.h"

/* NULL for one that has no name here. */
const char *name_of_vector(int32_t vector);
const char *name_of_softirq(int32_t number);
/* For a row of /proc/interrupts that is not a device's, such as "LOC". */
const char *name_of_interrupt_row(const char *label);

enum { CGROUP_NAMES_KEPT = 256 };

/* The tree of the cpu controller, and the names last looked up in it. */
typedef struct {
    int version; /* 0 if there is no tree */
    int mount_fd;
    size_t mount_length;
    struct {
        uint64_t id;
        char name[WHO_NAME_SIZE];
    } kept[CGROUP_NAMES_KEPT];
} CgroupNames;

void cgroup_names_open(CgroupNames *names);
void cgroup_names_close(CgroupNames *names);

/* The group's path from the top of the tree. Valid until the next call. */
const char *name_of_cgroup(CgroupNames *names, uint64_t id);
