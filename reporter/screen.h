/* What the live view shows, and its layout. */
#pragma once

#include "reporter/session.h"

enum { HISTORY_LENGTH = 512 };

typedef struct {
    const Session *session;
    const Reading *reading; /* NULL before the first */
    uint32_t mode;
    bool paused, help;
    double history[2][HISTORY_LENGTH]; /* a ring of the total, for each mode */
    uint64_t readings;
} Screen;

/* After curses has started. */
void screen_open(Screen *screen, const Session *session);
void screen_take(Screen *screen, const Reading *reading);
void screen_draw(const Screen *screen);
