/* For the one-command form: attaching to a set, after starting one if none runs. */
#pragma once

#include "common/segment/segment.h"
#include "config/options.h"

bool starter_attach(Segment *segment, const Options *options, Error *error);
