/* Who had the time: from the BPF program where that loads, and else from /proc. */
#pragma once

#include "reporter/who/interrupts.h"
#include "reporter/who/processes.h"

/* Each follower has all that was collected since it last cleared its own list. */
enum { FOLLOWER_INTERVAL, FOLLOWER_PHASE, FOLLOWERS };

typedef struct {
    WhoRequest request;
    Tracer *tracer; /* or NULL */
    Error lacking;  /* what it would take to have one */
    Processes processes;
    Interrupts counts[2];
    Usages *followers[FOLLOWERS]; /* or NULL */
} Observer;

/* Never fails. */
Observer *observer_open(const WhoRequest *request);
/* Takes the address of the pointer, which may be NULL, as a cleanup attribute does. */
void observer_close(Observer **observer);

void observer_collect(Observer *observer);
