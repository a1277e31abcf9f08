/* A reader's hold on a running set of burners, and on the CPUs of it that it follows. */
#pragma once

#include "reporter/model/run.h"
#include "reporter/source/sampler.h"
#include "reporter/source/starter.h"

typedef struct {
    Segment segment;
    Sampler sampler;
    Run run; /* one CPU for each of the sampler's probes; no baselines yet */
} Attachment;

#define ATTACHMENT_CLOSED ((Attachment){.segment = SEGMENT_CLOSED})

/* Whether readings come from the kernel's counters, as burners are unwanted or kept asleep. */
bool attachment_is_passive(const Attachment *attachment);

/* To be closed whatever the result. */
bool attachment_open(Attachment *attachment, const SetRequest *request, Error *error);

/* Fills in the run's host, kernel, CPU model and places. */
void run_describe_machine(Run *run);

/* If the set ends with us, waits until it has. May be called again. */
void attachment_close(Attachment *attachment);
