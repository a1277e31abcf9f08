/* The live view's bars. */
#include "reporter/tui/paint.h"
#include "reporter/tui/panes.h"

#include <curses.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SMALL_BAR_WIDTH = 21 }; /* a CPU's bar, figure and tick */

static const ColumnId figures[] = {COLUMN_UTIL,  COLUMN_TICK,  COLUMN_TASK,   COLUMN_IRQ,
                                   COLUMN_STEAL, COLUMN_SCORE, COLUMN_MAX_GAP};

/* A label is a node's name if there are several, a bracket around SMT siblings, an id, and a mark.
 */
enum { NODE_WIDTH = 3 };

static int label_width(const Screen *screen)
{
    return screen->has_nodes * NODE_WIDTH + screen->has_siblings + screen->id_width + 1;
}

static const Row *row_at(const Screen *screen, int position)
{
    return &screen->shown.cpus[screen->order[position]];
}

static ColumnId figure_at(const Screen *screen, size_t position)
{
    return position == 0 ? screen->lead : figures[position];
}

static int figure_width(size_t position)
{
    return figures[position] == COLUMN_MAX_GAP ? 11 : figures[position] == COLUMN_SCORE ? 9 : 6;
}

/* A narrow terminal loses figures from the right, so that the bar keeps some length. */
static size_t figures_that_fit(const Screen *screen, int *bar_width)
{
    size_t count = 0;
    *bar_width = COLS - label_width(screen) - 1;
    while (count < COUNT_OF(figures) && (count == 0 || *bar_width - figure_width(count) >= 16))
        *bar_width -= figure_width(count++);
    *bar_width = MAX(*bar_width, 2);
    return count;
}

static void draw_headings(const Screen *screen, int y)
{
    int bar_width = 0;
    size_t count = figures_that_fit(screen, &bar_width);
    paint_text(y, 0, INK_LABEL, "%*s", label_width(screen) - 1, level_names[screen->run->by]);
    int x = label_width(screen) + 1;
    for (int part = 0; screen->lead == COLUMN_UTIL && bar_width >= 22 && part < 3; part++) {
        x = paint_swatch(y, x, (Ink)(INK_TASK + part));
        x = paint_text(y, x, INK_PLAIN, "%s  ", columns[COLUMN_TASK + part].name);
    }
    x = label_width(screen) + bar_width;
    for (size_t i = 0; i < count; i++)
        x = paint_text(y, x, INK_LABEL, "%*s", figure_width(i), columns[figure_at(screen, i)].name);
}

static Place place_at(const Screen *screen, int position)
{
    bool within = position >= 0 && position < (int)screen->run->count;
    return within ? screen->run->cpus[screen->order[position]].place : PLACE_UNKNOWN;
}

/* `position` is in the order by place, or CPU_ALL. A column's first row always names its node. */
static int draw_label(const Screen *screen, int y, int x, int position, bool first)
{
    const Row *row = position == CPU_ALL ? &screen->shown.all : row_at(screen, position);
    Place place = place_at(screen, position);
    Place before = place_at(screen, position - 1);
    int end = x + label_width(screen) - 1;
    if (screen->has_nodes && place.node >= 0 && (first || place.node != before.node))
        paint_text(y, x, INK_PLAIN, "n%d", place.node);
    if (screen->has_siblings)
        paint_bracket(y, end - screen->id_width - 1, place_same_core(place, before),
                      place_same_core(place, place_at(screen, position + 1)));
    char id[16];
    snprintf(id, sizeof id, "%d", row->cpu);
    paint_text(y, end - screen->id_width, INK_LABEL, "%*s", screen->id_width,
               position == CPU_ALL ? "all"
               : row->group        ? row->group->label
                                   : id);
    return paint_text(y, end, INK_ALERT, row->state == STATE_COARSE ? "~" : " ");
}

static void draw_full_row(const Screen *screen, int y, int position)
{
    const Row *row = position == CPU_ALL ? &screen->shown.all : row_at(screen, position);
    int bar_width = 0;
    size_t count = figures_that_fit(screen, &bar_width);
    int x = draw_label(screen, y, 0, position, false);
    if (row->state == STATE_NONE) {
        paint_text(y, x, INK_ALERT, "no reading: %s", row->reason);
        return;
    }
    x = paint_bar(y, x, bar_width, row, figure_at(screen, 0));
    for (size_t i = 0; i < count; i++) {
        ColumnId id = figure_at(screen, i);
        x = paint_number(y, x, INK_PLAIN, row->value[id], figure_width(i),
                         MIN(columns[id].text_decimals, 1));
    }
}

/* Each layout returns the lines it took. */

static int draw_small_bars(const Screen *screen, int top, int lines)
{
    const Reading *reading = &screen->shown;
    int across = ((int)reading->count + lines - 1) / lines;
    int down = ((int)reading->count + across - 1) / across;
    int width = COLS / across;
    for (int i = 0; i < (int)reading->count; i++) {
        const Row *row = row_at(screen, i);
        int y = top + i % down;
        int x = draw_label(screen, y, i / down * width, i, y == top);
        x = paint_bar(y, x, width - label_width(screen) - 11, row, figure_at(screen, 0));
        x = paint_number(y, x, INK_PLAIN, row->value[figure_at(screen, 0)], 6, 1);
        paint_number(y, x, INK_LABEL, row->value[COLUMN_TICK], 4, 0);
    }
    return down;
}

static Ink dominant_ink(const Row *row)
{
    const double *value = row->value;
    if (value[COLUMN_STEAL] > fmax(value[COLUMN_UTIL], 5))
        return INK_STEAL;
    return value[COLUMN_IRQ] > fmax(value[COLUMN_TASK], 5) ? INK_IRQ : INK_TASK;
}

/* A cell for each CPU, in groups of eight; if even those do not fit, the highest of several. */
static int draw_cells(const Screen *screen, int top, int lines)
{
    const Reading *reading = &screen->shown;
    ColumnId lead = figure_at(screen, 0);
    int count = (int)reading->count;
    int across = 8;
    while (2 * across * 9 / 8 <= COLS - label_width(screen))
        across *= 2;
    int merged = (count + across * lines - 1) / (across * lines);
    int cell = 0;
    for (; cell * merged < count; cell++) {
        const Row *highest = row_at(screen, cell * merged);
        for (int i = cell * merged; i < MIN((cell + 1) * merged, count); i++)
            if (isnan(highest->value[lead]) ||
                row_at(screen, i)->value[lead] > highest->value[lead])
                highest = row_at(screen, i);
        int y = top + cell / across;
        int x = label_width(screen) + cell % across * 9 / 8;
        if (cell % across == 0)
            draw_label(screen, y, 0, cell * merged, true);
        if (isnan(highest->value[lead]))
            paint_text(y, x, INK_ALERT, "?");
        else
            paint_level(y, x, dominant_ink(highest),
                        (1 + 7 * fmax(highest->value[lead], 0) / 100) / 8);
    }
    return (cell + across - 1) / across;
}

int pane_cpus(const Screen *screen, int top, int lines)
{
    enum { ABOVE = 2 };
    draw_headings(screen, top);
    draw_full_row(screen, top + 1, CPU_ALL);
    top += ABOVE;
    lines = MAX(lines - ABOVE, 1);
    int count = (int)screen->shown.count;
    if (count > lines * (COLS / (label_width(screen) + SMALL_BAR_WIDTH)) && count > lines)
        return ABOVE + draw_cells(screen, top, lines);
    if (count > lines)
        return ABOVE + draw_small_bars(screen, top, lines);
    for (int i = 0; i < count; i++)
        draw_full_row(screen, top + i, i);
    return ABOVE + count;
}
