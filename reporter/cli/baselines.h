/* Giving a run its baselines: from the stored calibration, or by measuring and storing one. */
#pragma once

#include "reporter/source/attachment.h"

/* Where to store a calibration, given the option's value or NULL; newly allocated. */
char *baselines_path(const char *chosen);

/* Fails on a file that is there but broken. */
bool baselines_check(const char *path, Error *error);

/* Applies what fits of the stored calibrations, then measures and stores what is missing. */
bool baselines_provide(Attachment *attachment, const char *chosen_path, Error *error);
