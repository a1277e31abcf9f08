/* Moving through a recording in the live view. */
#pragma once

#include "reporter/tui/screen.h"

/* Shows reading `index`, or the last if there are fewer, with the history before it. */
Next player_seek(Screen *screen, Feed *feed, uint64_t index, Error *error);

/* The reading that a key leads to. False if it is no key of the player's. */
bool player_target(const Screen *screen, int key, uint64_t *index);
