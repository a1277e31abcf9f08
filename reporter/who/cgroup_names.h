/* The path of a cgroup, from the id by which the BPF program knows it. */
#pragma once

#include "reporter/model/who.h"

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
