/* The live view's list of who had the time. */
#include "reporter/tui/paint.h"
#include "reporter/tui/panes.h"

#include <curses.h>
#include <math.h>
#include <string.h>

/* A narrow terminal loses the columns between the share and the name. */
enum { WIDTH_FOR_PID = 44, WIDTH_FOR_ALL = 66 };

static void draw_heading(const Screen *screen, int y)
{
    const Run *cpus = screen->run->whole ? screen->run->whole : screen->run;
    paint_band(y);
    int x = paint_text(y, 0, INK_BAND, "%7s%s%s  %s%s", "cpu%",
                       COLS >= WIDTH_FOR_ALL ? "  count/s" : "",
                       COLS >= WIDTH_FOR_PID ? "     pid" : "",
                       COLS >= WIDTH_FOR_ALL ? "kind     " : "", who_by_names[screen->who_by]);
    if (screen->who_index != CPU_ALL)
        x = paint_text(y, x, INK_BAND, " on CPU %u", cpus->cpus[screen->who_index].id);
    if (!cpus->traced)
        paint_if_room(y, x, INK_BAND, "",
                      screen->replaying ? " (from /proc)" : " (root would add interrupts)");
}

static void draw_row(int y, const WhoRow *row, double elapsed_s)
{
    Ink ink = row->kind == WHO_TASK ? INK_TASK : row->kind == WHO_OTHER ? INK_LABEL : INK_IRQ;
    int x = paint_number(y, 0, INK_PLAIN, 100 * row->seconds / elapsed_s, 7, 2);
    if (COLS >= WIDTH_FOR_ALL)
        x = isnan(row->count) ? x + 9 : paint_number(y, x, INK_PLAIN, row->count / elapsed_s, 9, 0);
    if (COLS >= WIDTH_FOR_PID)
        x = row->pid ? paint_text(y, x, INK_PLAIN, "%8d", row->pid) : x + 8;
    x += 2;
    if (COLS >= WIDTH_FOR_ALL)
        x = paint_text(y, x, ink, "%-9s", row->kind == WHO_OTHER ? "" : who_kind_names[row->kind]);
    paint_name(y, x, ink, row->name);
}

/* How much a row deserves a line. One with only a count ranks with a light task. */
static double weight_of(const WhoRow *row, double elapsed_s)
{
    if (row->kind == WHO_OTHER && strcmp(row->name, WHO_REST) == 0)
        return INFINITY;
    return isnan(row->seconds) ? elapsed_s / 1000 : fabs(row->seconds);
}

/* The lightest rows, dtop's own among them, go into "other" until the rest fit. */
static void fit(WhoList *list, uint32_t room, double elapsed_s)
{
    who_fold(list, room, 0);
    while (list->count > MAX(room, 2)) {
        const WhoRow *lightest = list->rows;
        for (const WhoRow *row = lightest; row < list->rows + list->count; row++)
            lightest = weight_of(row, elapsed_s) <= weight_of(lightest, elapsed_s) ? row : lightest;
        CLEANUP(who_free) WhoList before = *list;
        *list = (WhoList){0};
        for (const WhoRow *row = before.rows; row < before.rows + before.count; row++)
            if (row == lightest)
                who_add_other(list, WHO_REST, isnan(row->seconds) ? 0 : row->seconds);
            else
                who_add(list, row);
    }
    who_fold(list, WHO_ROW_LIMIT, 0);
}

int pane_names(const Screen *screen, int top, int lines)
{
    if (lines < 2)
        return 0;
    double elapsed_s = to_seconds(screen->shown.elapsed_ns);
    CLEANUP(who_free) WhoList shown = {0};
    who_copy(&shown, &screen->shown.who);
    fit(&shown, (uint32_t)lines - 1, elapsed_s);
    draw_heading(screen, top);
    for (int i = 0; i < MIN((int)shown.count, lines - 1); i++)
        draw_row(top + 1 + i, &shown.rows[i], elapsed_s);
    return lines;
}
