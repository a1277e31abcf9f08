/* Refusing options that ask a format or a file for what it cannot give, before anything starts. */
#pragma once

#include "config/options.h"
#include "reporter/output/format.h"

/* The format for readings. */
const Format *format_of(const Options *options);

bool needs_burners(const Options *options);

/* The setting gives way to jobs that need burners. */
bool wants_no_burn(const Options *options);

bool check_options(const Options *options, Error *error);
