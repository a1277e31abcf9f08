/* Takes the commands through their rounds: in turns, with and without burners, until there are
 * enough. */
#pragma once

#include "reporter/bench/batches.h"

/* From the first background on. The attachment may be closed and opened again, by `request`. */
bool rounds_run(Runner *runner, SetRequest request, Error *error);
