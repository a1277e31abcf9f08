/* The live view's list of who had the time. */
#include "reporter/tui/paint.h"
#include "reporter/tui/panes.h"

#include <curses.h>
#include <math.h>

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

/* dtop's own rows stay, as long as they leave half the room to names; the rest sums all that is
 * cut. */
int pane_names(const Screen *screen, int top, int lines)
{
    enum { OWN_ROWS = 4 };
    if (lines < 2)
        return 0;
    CLEANUP(who_free) WhoList shown = {0};
    who_copy(&shown, &screen->shown.who);
    who_fold(&shown,
             (uint32_t)(lines - 1 < 2 * OWN_ROWS ? MAX(lines - 2, 1) : lines - 1 - OWN_ROWS), 0);
    draw_heading(screen, top);
    for (int i = 0; i < MIN((int)shown.count, lines - 1); i++)
        draw_row(top + 1 + i, &shown.rows[i], to_seconds(screen->shown.elapsed_ns));
    return lines;
}
