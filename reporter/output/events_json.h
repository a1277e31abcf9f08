/* The JSON of lists of names, spikes and phases, which -o json, recordings and commands share. */
#pragma once

#include "common/buffer.h"
#include "reporter/model/events.h"

/* The member "who": as shares of `elapsed_s` with their counts, or if that is 0 as seconds. */
void json_who(Buffer *out, const WhoList *list, double elapsed_s);

/* The member "causes". */
void json_causes(Buffer *out, const Spike *spike);

/* A line for each. `for_replay` adds the monotonic clock. */
void json_events(Buffer *out, const Events *events, bool for_replay);
void json_phase_totals(Buffer *out, const Events *totals);
