/* Attaching to a set of burners, after starting one if none runs and that is wanted. */
#pragma once

#include "common/segment/segment.h"

typedef struct {
    char *name;
    char *cpus, *cgroup; /* or NULL */
    bool no_cgroup;
    bool may_start;
    bool no_burn; /* neither start burners nor wake them */
} SetRequest;

bool starter_attach(Segment *segment, const SetRequest *request, Error *error);
