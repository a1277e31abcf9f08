#include "reporter/tui/screen.h"

#include "common/clock.h"
#include "reporter/tui/paint.h"

#include <curses.h>
#include <math.h>
#include <string.h>

enum {
    CPUS_TOP = 4,      /* below the title, the status, the headings and the total */
    LEAST_HISTORY = 4, /* lines, its heading included */
    LABEL_WIDTH = 5,
    SMALL_BAR_WIDTH = 26, /* a CPU's id, bar, figure and tick */
};

static const ColumnId figures[] = {COLUMN_UTIL,  COLUMN_TICK,  COLUMN_TASK,   COLUMN_IRQ,
                                   COLUMN_STEAL, COLUMN_SCORE, COLUMN_MAX_GAP};

void screen_open(Screen *screen, const Run *run, ColumnId lead, bool replaying)
{
    *screen = (Screen){run, reading_open(run->count, false), .lead = lead, .replaying = replaying};
    paint_setup();
}

void screen_close(Screen *screen)
{
    reading_close(&screen->shown);
}

void screen_take(Screen *screen, const Reading *reading)
{
    Row *rows = memcpy(screen->shown.cpus, reading->cpus, reading->count * sizeof *rows);
    screen->shown = *reading;
    screen->shown.cpus = rows;
    screen->shown.gaps = NULL;
    screen->history[0][screen->readings % HISTORY_LENGTH] = reading->all.value[COLUMN_UTIL];
    screen->history[1][screen->readings % HISTORY_LENGTH] = reading->all.value[COLUMN_PERF];
    if (++screen->readings - screen->history_start > HISTORY_LENGTH)
        screen->history_start++;
}

static int draw_position(const Screen *screen, int x)
{
    char when[32] = "";
    time_t seconds = screen->shown.time_ns / NS_PER_S;
    struct tm local;
    strftime(when, sizeof when, "%F %T", localtime_r(&seconds, &local));
    return paint_text(0, x, INK_BAND, "#%ju %s", (uintmax_t)screen->readings, when);
}

static void draw_title(const Screen *screen)
{
    const Run *run = screen->run;
    paint_text(0, 0, INK_BAND, "%*s", MIN(COLS, 511), "");
    int x = paint_text(0, 0, INK_BAND, " dtop   %s of %u CPU%s   every %g s   ",
                       screen->lead == COLUMN_PERF ? "performance" : "utilization", run->count,
                       run->count == 1 ? "" : "s", to_seconds(run->interval_ns));
    x = screen->replaying ? draw_position(screen, x)
                          : paint_text(0, x, INK_BAND, "set %s", run->set);
    paint_text(0, x, INK_BAND, "%s", screen->ended ? "  END" : screen->paused ? "  PAUSED" : "");
    double noise_pct = run_noise_pct(run);
    x = paint_text(1, 1, INK_LABEL, "calibration ");
    x = isnan(noise_pct) ? paint_text(1, x, INK_ALERT, "none")
                         : paint_text(1, x, INK_PLAIN, "noise %.3f", noise_pct);
    const char *const facts[][2] = {{"yielding", run->yielding},
                                    {"recorded on", screen->replaying ? run->host : ""}};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (*facts[i][1])
            x = paint_text(1, paint_text(1, x + 3, INK_LABEL, "%s ", facts[i][0]), INK_PLAIN, "%s",
                           facts[i][1]);
    if (screen->shown.all.state == STATE_COARSE)
        paint_text(1, x + 3, INK_ALERT, "~ coarse");
}

static void draw_keys(const Screen *screen)
{
    bool replaying = screen->replaying;
    const char *const keys[][2] = {{"q", "quit"},
                                   {"space", "pause"},
                                   {replaying ? "arrows" : "+/-", replaying ? "step" : "interval"},
                                   {"m", "mode"},
                                   {"h", "help"}};
    int x = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        x = paint_text(LINES - 1, x, INK_BAND, " %s ", keys[i][0]);
        x = paint_text(LINES - 1, x, INK_PLAIN, " %s  ", keys[i][1]);
    }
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
static size_t figures_that_fit(int *bar_width)
{
    size_t count = 0;
    *bar_width = COLS - LABEL_WIDTH - 1;
    while (count < COUNT_OF(figures) && (count == 0 || *bar_width - figure_width(count) >= 16))
        *bar_width -= figure_width(count++);
    *bar_width = MAX(*bar_width, 2);
    return count;
}

static void draw_headings(const Screen *screen, int y)
{
    int bar_width = 0;
    size_t count = figures_that_fit(&bar_width);
    paint_text(y, 0, INK_LABEL, " cpu");
    int x = LABEL_WIDTH + 1;
    for (int part = 0; screen->lead == COLUMN_UTIL && bar_width >= 22 && part < 3; part++) {
        x = paint_swatch(y, x, (Ink)(INK_TASK + part));
        x = paint_text(y, x, INK_PLAIN, "%s  ", columns[COLUMN_TASK + part].name);
    }
    x = LABEL_WIDTH + bar_width;
    for (size_t i = 0; i < count; i++)
        x = paint_text(y, x, INK_LABEL, "%*s", figure_width(i), columns[figure_at(screen, i)].name);
}

static int draw_label(int y, int x, const Row *row)
{
    x = row->cpu == CPU_ALL ? paint_text(y, x, INK_LABEL, " all")
                            : paint_text(y, x, INK_LABEL, "%4d", row->cpu);
    return paint_text(y, x, INK_ALERT, row->state == STATE_COARSE ? "~" : " ");
}

static void draw_full_row(const Screen *screen, int y, const Row *row)
{
    int bar_width = 0;
    size_t count = figures_that_fit(&bar_width);
    int x = draw_label(y, 0, row);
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

static int draw_small_bars(const Screen *screen, int lines)
{
    const Reading *reading = &screen->shown;
    int across = ((int)reading->count + lines - 1) / lines;
    int down = ((int)reading->count + across - 1) / across;
    int width = COLS / across;
    for (int i = 0; i < (int)reading->count; i++) {
        const Row *row = &reading->cpus[i];
        int y = CPUS_TOP + i % down;
        int x = draw_label(y, i / down * width, row);
        x = paint_bar(y, x, width - LABEL_WIDTH - 11, row, figure_at(screen, 0));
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
static int draw_cells(const Screen *screen, int lines)
{
    const Reading *reading = &screen->shown;
    ColumnId lead = figure_at(screen, 0);
    int count = (int)reading->count;
    int across = 8;
    while (2 * across * 9 / 8 <= COLS - LABEL_WIDTH)
        across *= 2;
    int merged = (count + across * lines - 1) / (across * lines);
    int cell = 0;
    for (; cell * merged < count; cell++) {
        const Row *first = &reading->cpus[(size_t)cell * (size_t)merged];
        const Row *top = first;
        for (const Row *row = first; row < first + merged && row < reading->cpus + count; row++)
            if (isnan(top->value[lead]) || row->value[lead] > top->value[lead])
                top = row;
        int y = CPUS_TOP + cell / across;
        int x = LABEL_WIDTH + cell % across * 9 / 8;
        if (cell % across == 0)
            paint_text(y, 0, INK_LABEL, "%4d", first->cpu);
        if (isnan(top->value[lead]))
            paint_text(y, x, INK_ALERT, "?");
        else
            paint_level(y, x, dominant_ink(top), (1 + 7 * fmax(top->value[lead], 0) / 100) / 8);
    }
    return (cell + across - 1) / across;
}

static int draw_cpus(const Screen *screen)
{
    const Reading *reading = &screen->shown;
    int count = (int)reading->count;
    int lines = MAX(LINES - CPUS_TOP - LEAST_HISTORY - 1, 1);
    if (count > lines)
        return count <= lines * (COLS / SMALL_BAR_WIDTH) ? draw_small_bars(screen, lines)
                                                         : draw_cells(screen, lines);
    for (int i = 0; i < count; i++)
        draw_full_row(screen, CPUS_TOP + i, &reading->cpus[i]);
    return count;
}

static double history_at(const Screen *screen, int age)
{
    return screen->history[screen->lead == COLUMN_PERF]
                          [(screen->readings - 1 - (uint64_t)age) % HISTORY_LENGTH];
}

/* The scale follows the peak, so that a light load still has a shape. */
static void draw_history(const Screen *screen, int top)
{
    static const double scales_pct[] = {100, 50, 20, 10, 5, 2};
    int height = LINES - 2 - top;
    int room = MAX(MIN(COLS - LABEL_WIDTH - 1, HISTORY_LENGTH), 0);
    int shown = (int)MIN((uint64_t)room, screen->readings - screen->history_start);
    if (height < 1)
        return;
    double peak_pct = 0;
    for (int age = 0; age < shown; age++)
        peak_pct = fmax(peak_pct, history_at(screen, age));
    double scale_pct = scales_pct[0];
    for (size_t i = 0; i < COUNT_OF(scales_pct) && scales_pct[i] >= peak_pct; i++)
        scale_pct = scales_pct[i];

    paint_text(top, 1, INK_LABEL, "history of %s, all CPUs: peak %.1f%%",
               columns[figure_at(screen, 0)].name, peak_pct);
    paint_text(top + height, 0, INK_LABEL, "%3d%%", 0);
    paint_text(top + 1, 0, INK_LABEL, "%3.0f%%", scale_pct);
    for (int age = 0; age < shown; age++) {
        double level = history_at(screen, age) / scale_pct * height;
        for (int line = 0; line < height && (line == 0 || line < level) && !isnan(level); line++)
            paint_level(top + height - line, LABEL_WIDTH + room - 1 - age, INK_TASK,
                        fmax(level - line, line == 0 ? 0.125 : 0));
    }
}

static void draw_help(void)
{
    static const char *const keys[][2] = {
        {"q", "Quit."},
        {"space, p", "Pause or resume the display."},
        {"+, -", "Lengthen or shorten the interval."},
        {"left, right", "In a replay: step back or on; also , and ."},
        {"PgUp, PgDn", "In a replay: go 60 readings back or on; also < and >"},
        {"Home, End", "In a replay: go to the start or the end; also g and G"},
        {"m", "Switch between utilization and performance."},
        {"h, ?", "Show or hide this help."},
    };
    int y = 2;
    for (size_t i = 0; i < COUNT_OF(keys); i++, y++)
        paint_text(y, paint_text(y, 1, INK_LABEL, "%-12s", keys[i][0]), INK_PLAIN, "%s",
                   keys[i][1]);
    y++;
    for (int i = 0; i < COLUMN_COUNT; i++, y++)
        paint_text(y, paint_text(y, 1, INK_LABEL, "%-12s", columns[i].name), INK_PLAIN, "%s",
                   columns[i].help);
    paint_text(y + 1, 1, INK_PLAIN, "A ~ marks a CPU whose burner is held back: 10 ms steps.");
    paint_text(y + 2, 1, INK_PLAIN, "With many CPUs, each shows util and tick, or is one cell.");
}

void screen_draw(const Screen *screen)
{
    erase();
    draw_title(screen);
    if (screen->help) {
        draw_help();
    } else if (screen->readings == 0) {
        paint_text(CPUS_TOP - 1, 1, INK_PLAIN, "measuring...");
    } else {
        draw_headings(screen, CPUS_TOP - 2);
        draw_full_row(screen, CPUS_TOP - 1, &screen->shown.all);
        int bottom = CPUS_TOP + draw_cpus(screen);
        draw_history(screen, bottom + (LINES - 1 - bottom > LEAST_HISTORY));
    }
    if (LINES > CPUS_TOP)
        draw_keys(screen);
    refresh();
}
