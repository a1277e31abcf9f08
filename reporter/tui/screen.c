#include "reporter/tui/screen.h"

#include "common/clock.h"
#include "reporter/model/groups.h"
#include "reporter/tui/paint.h"
#include "reporter/tui/panes.h"

#include <curses.h>
#include <math.h>
#include <string.h>

/* Lines. Each pane's heading is included. */
enum {
    TITLE_LINES = 2,
    LEAST_CPUS = 6,
    LEAST_HISTORY = 4,
    LEAST_NAMES = 6,
    MOST_HISTORY_BESIDE_NAMES = 9
};

static void lay_out_labels(Screen *screen)
{
    const Run *run = screen->run;
    screen->order = run_order_by_place(run);
    screen->id_width = run->by == BY_SOCKET ? 6 : 4;
    for (uint32_t i = 0; i < run->count; i++) {
        const RunCpu *cpu = &run->cpus[screen->order[i]];
        Place before = run->cpus[screen->order[i - (i > 0)]].place;
        screen->has_nodes |=
            run->by < BY_SOCKET && cpu->place.node >= 0 && cpu->place.node != before.node;
        screen->has_siblings |= i > 0 && place_same_core(cpu->place, before);
        screen->id_width = MAX(screen->id_width, cpu->group ? (int)strlen(cpu->group->label) : 0);
    }
}

void screen_open(Screen *screen, const Run *run, ColumnId lead, bool replaying)
{
    *screen = (Screen){run,
                       reading_open(run->count, false),
                       .lead = lead,
                       .replaying = replaying,
                       .names = run->has_who,
                       .who_by = run->who_by,
                       .who_index = CPU_ALL};
    lay_out_labels(screen);
    paint_setup();
}

void screen_close(Screen *screen)
{
    reading_close(&screen->shown);
    free(screen->order);
}

void screen_take(Screen *screen, const Reading *reading)
{
    Reading *shown = &screen->shown;
    screen->marked[screen->readings % HISTORY_LENGTH] =
        reading->events.phase_count > 0 ||
        (*reading->phase && strcmp(reading->phase, shown->phase) != 0);
    memcpy(shown->cpus, reading->cpus, reading->count * sizeof *shown->cpus);
    memcpy(shown->phase, reading->phase, sizeof shown->phase);
    who_copy(&shown->who, &reading->who);
    shown->all = reading->all;
    shown->time_ns = reading->time_ns;
    shown->elapsed_ns = reading->elapsed_ns;
    screen->history[0][screen->readings % HISTORY_LENGTH] = reading->all.value[COLUMN_UTIL];
    screen->history[1][screen->readings % HISTORY_LENGTH] = reading->all.value[COLUMN_PERF];
    if (++screen->readings - screen->history_start > HISTORY_LENGTH)
        screen->history_start++;
}

/* Each line leaves out whole what does not fit, and so begins with what matters most. */
static void draw_title(const Screen *screen)
{
    const Run *run = screen->run;
    uint32_t count = run->whole ? run->whole->count : run->count;
    char when[32] = "";
    time_t seconds = screen->shown.time_ns / NS_PER_S;
    struct tm local;
    strftime(when, sizeof when, COLS < 78 ? "%T" : "%F %T", localtime_r(&seconds, &local));
    AUTO_FREE char *what =
        text_format("%s of %u CPU%s", screen->lead == COLUMN_PERF ? "performance" : "utilization",
                    count, count == 1 ? "" : "s");
    AUTO_FREE char *pace = text_format("every %g s", to_seconds(run->interval_ns));
    AUTO_FREE char *where = screen->replaying
                                ? text_format("#%ju %s", (uintmax_t)screen->readings, when)
                                : text_format("set %s", run->set);
    const char *state = screen->ended ? "END" : screen->paused ? "PAUSED" : "";
    const char *const parts[] = {state, screen->replaying ? where : "", what, pace,
                                 screen->replaying ? "" : where};
    paint_band(0);
    int x = paint_text(0, 0, INK_BAND, " dtop");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        x = *parts[i] ? paint_if_room(0, x + 2, INK_BAND, "", parts[i]) : x;
}

static void draw_status(const Screen *screen)
{
    const Run *run = screen->run;
    double noise_pct = run_noise_pct(run);
    AUTO_FREE char *noise = text_format("noise %.3f", noise_pct);
    const struct {
        const char *label, *value;
        Ink ink;
    } facts[] = {
        {"", screen->shown.all.state == STATE_COARSE ? "~ coarse" : "", INK_ALERT},
        {"calibration ", isnan(noise_pct) ? "none" : noise,
         isnan(noise_pct) ? INK_ALERT : INK_PLAIN},
        {"yielding ", run->yielding},
        {"recorded on ", screen->replaying ? run->host : ""},
    };
    int x = -2;
    if (*screen->shown.phase)
        x = paint_name(1, paint_text(1, 1, INK_LABEL, "phase "), INK_ALERT, screen->shown.phase);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        x = *facts[i].value ? paint_if_room(1, x + 3, facts[i].ink, facts[i].label, facts[i].value)
                            : x;
}

static void draw_keys(const Screen *screen)
{
    bool replaying = screen->replaying;
    bool regroups = screen->names && !replaying;
    const char *const keys[][2] = {{"q", "quit"},
                                   {"h", "help"},
                                   {"space", "pause"},
                                   {regroups ? "b" : "", "group"},
                                   {regroups ? "c" : "", "CPU"},
                                   {replaying ? "arrows" : "+/-", replaying ? "step" : "interval"},
                                   {"m", "mode"}};
    int x = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!*keys[i][0] || x + (int)(strlen(keys[i][0]) + strlen(keys[i][1])) + 3 > COLS)
            continue;
        x = paint_text(LINES - 1, x, INK_BAND, " %s ", keys[i][0]);
        x = paint_text(LINES - 1, x, INK_PLAIN, " %s ", keys[i][1]);
    }
}

static void draw_help(void)
{
    static const char *const keys[][2] = {
        {"q", "Quit."},
        {"h, ?", "Show or hide this help."},
        {"space, p", "Pause or resume the display."},
        {"+, -", "Lengthen or shorten the interval."},
        {"m", "Switch between utilization and performance."},
        {"w", "Show or hide who had the time."},
        {"b", "List them by process, thread or cgroup."},
        {"c, C", "List them for the next CPU, or the one before."},
        {"left, right", "In a replay, step; PgUp, PgDn, Home and End go further."},
        {"~", "The burner was held back: the reading is coarse."},
        {":", "In the history, a phase began."},
    };
    enum { TEXT_AT = 13 };
    int y = 1;
    for (size_t i = 0; i < COUNT_OF(keys) + COLUMN_COUNT && y < LINES - 1; i++) {
        const Column *column = i < COUNT_OF(keys) ? NULL : &columns[i - COUNT_OF(keys)];
        y += column == columns;
        paint_text(y, 1, INK_LABEL, "%s", column ? column->name : keys[i][0]);
        y += paint_wrapped(y, TEXT_AT, LINES - 1 - y, column ? column->help : keys[i][1]);
    }
}

static void draw_panes(const Screen *screen)
{
    int bottom = LINES - 1;
    int y = TITLE_LINES;
    int spare = bottom - y - LEAST_HISTORY - screen->names * LEAST_NAMES;
    y += pane_cpus(screen, y, MAX(spare, MIN(LEAST_CPUS, bottom - y - LEAST_HISTORY)));
    int left = bottom - y;
    if (screen->names) {
        int history = left < LEAST_HISTORY + LEAST_NAMES
                          ? 0
                          : MIN(MAX(left / 3, LEAST_HISTORY), MOST_HISTORY_BESIDE_NAMES);
        y += pane_names(screen, y, left - history);
    } else {
        y += left > LEAST_HISTORY;
    }
    pane_history(screen, y, bottom - y);
}

void screen_draw(const Screen *screen)
{
    erase();
    draw_title(screen);
    if (!screen->help)
        draw_status(screen);
    if (screen->help)
        draw_help();
    else if (screen->readings == 0)
        paint_text(TITLE_LINES + 1, 1, INK_PLAIN, "measuring...");
    else
        draw_panes(screen);
    if (LINES > 2 * TITLE_LINES)
        draw_keys(screen);
    refresh();
}
