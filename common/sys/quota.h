/* CPU quotas on a cgroup and its visible ancestors, and who else lives under them. */
#pragma once

#include "common/base.h"

typedef enum {
    QUOTA_NONE,   /* or so large that all CPUs together cannot spend it */
    QUOTA_OWN,    /* it holds only dtop's processes */
    QUOTA_SHARED, /* what burners spend of it, other work lacks */
} Quota;

Quota quota_of(const char *cgroup_directory);
