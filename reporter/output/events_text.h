/* Lists of names, spikes and phases, for people. */
#pragma once

#include "common/buffer.h"
#include "reporter/model/events.h"

/* The time of day at `time_ns`, with so many decimals. */
void text_clock(Buffer *out, int64_t time_ns, int decimals);

/* The largest rows as shares of `elapsed_s`, and the rest as one. */
void text_who(Buffer *out, const WhoList *list, double elapsed_s);

/* As in "timer 4 us, kworker/1:2 310 us". */
void text_causes(Buffer *out, const Spike *spike);

void text_events(Buffer *out, const Events *events);
void text_phase_totals(Buffer *out, const Events *totals);
