/* The live view: the terminal, the keys and the loop. */
#pragma once

#include "reporter/model/run.h"

/* Whether standard output is a terminal that can show it. */
bool live_available(void);

/* `lead` is the figure to begin with: util or perf. */
bool live_view(Feed *feed, ColumnId lead, Error *error);
