/* A feed that sums, by name, the phases which pass through it. */
#pragma once

#include "reporter/model/run.h"

typedef struct {
    Feed feed;
    Events totals;
} PhaseTally;

PhaseTally phasetally_open(Feed *source);
void phasetally_close(PhaseTally *tally);

/* Adds the phases that ended after the last reading. The run is then over. */
const Events *phasetally_finish(PhaseTally *tally);
