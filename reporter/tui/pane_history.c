/* The live view's graph of past readings. */
#include "reporter/tui/paint.h"
#include "reporter/tui/panes.h"

#include <curses.h>
#include <math.h>

enum { LABEL_WIDTH = 5 };

static double history_at(const Screen *screen, int age)
{
    return screen->history[screen->lead == COLUMN_PERF]
                          [(screen->readings - 1 - (uint64_t)age) % HISTORY_LENGTH];
}

/* The scale follows the peak, so that a light load still has a shape. */
int pane_history(const Screen *screen, int top, int lines)
{
    static const double scales_pct[] = {100, 50, 20, 10, 5, 2};
    int height = lines - 1;
    int room = MAX(MIN(COLS - LABEL_WIDTH - 1, HISTORY_LENGTH), 0);
    int shown = (int)MIN((uint64_t)room, screen->readings - screen->history_start);
    if (height < 1)
        return 0;
    double peak_pct = 0;
    for (int age = 0; age < shown; age++)
        peak_pct = fmax(peak_pct, history_at(screen, age));
    double scale_pct = scales_pct[0];
    for (size_t i = 0; i < COUNT_OF(scales_pct) && scales_pct[i] >= peak_pct; i++)
        scale_pct = scales_pct[i];

    paint_text(top, 1, INK_LABEL, "history of %s%s: peak %.1f%%", columns[screen->lead].name,
               COLS < 44 ? "" : ", all CPUs", peak_pct);
    paint_text(top + height, 0, INK_LABEL, "%3d%%", 0);
    paint_text(top + 1, 0, INK_LABEL, "%3.0f%%", scale_pct);
    for (int age = 0; age < shown; age++) {
        bool marked = screen->marked[(screen->readings - 1 - (uint64_t)age) % HISTORY_LENGTH];
        for (int line = 1; marked && line <= height; line++)
            paint_text(top + line, LABEL_WIDTH + room - 1 - age, INK_ALERT, ":");
        double level = history_at(screen, age) / scale_pct * height;
        for (int line = 0; line < height && (line == 0 || line < level) && !isnan(level); line++)
            paint_level(top + height - line, LABEL_WIDTH + room - 1 - age, INK_TASK,
                        fmax(level - line, line == 0 ? 0.125 : 0));
    }
    return lines;
}
