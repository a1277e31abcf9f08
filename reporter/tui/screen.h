/* What the live view shows, and its layout. */
#pragma once

#include "reporter/model/run.h"

enum { HISTORY_LENGTH = 1024 };

typedef struct {
    const Run *run;
    Reading shown;     /* a copy, which stays through a pause */
    uint64_t readings; /* up to and including that one */
    ColumnId lead;     /* util or perf */
    bool paused, help;
    bool replaying, ended;
    double history[2][HISTORY_LENGTH]; /* a ring of the total's util and perf, by reading */
    uint64_t history_start;            /* the first reading that it still holds */
} Screen;

/* After curses has started. */
void screen_open(Screen *screen, const Run *run, ColumnId lead, bool replaying);
void screen_close(Screen *screen);
void screen_take(Screen *screen, const Reading *reading);
void screen_draw(const Screen *screen);
