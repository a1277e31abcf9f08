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

    bool names; /* their pane is shown */
    WhoBy who_by;
    int who_index; /* the row of the one CPU that they are for, or CPU_ALL */

    uint32_t *order; /* of the rows, by place */
    int id_width;
    bool has_nodes, has_siblings;

    bool marked[HISTORY_LENGTH];       /* a ring of the readings in which a phase began or ended */
    double history[2][HISTORY_LENGTH]; /* a ring of the total's util and perf, by reading */
    uint64_t history_start;            /* the first reading that it still holds */
} Screen;

/* After curses has started. */
void screen_open(Screen *screen, const Run *run, ColumnId lead, bool replaying);
void screen_close(Screen *screen);
void screen_take(Screen *screen, const Reading *reading);
void screen_draw(const Screen *screen);
