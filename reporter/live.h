/* The live view: the terminal, the keys and the loop. */
#pragma once

#include "reporter/reporter.h"

extern const View live_view;
