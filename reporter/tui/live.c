#include "reporter/tui/live.h"

#include "common/clock.h"
#include "common/signals.h"
#include "reporter/tui/player.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <string.h>
#include <term.h>

static const int64_t intervals_ms[] = {100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000};

bool live_available(void)
{
    int problem = 0;
    if (!isatty(STDOUT_FILENO) || setupterm(NULL, STDOUT_FILENO, &problem) != OK)
        return false;
    bool addressable = tigetstr("cup");
    del_curterm(cur_term);
    return addressable;
}

static int64_t next_interval_ns(int64_t interval_ns, bool longer)
{
    int64_t best_ns = interval_ns;
    for (size_t i = 0; i < COUNT_OF(intervals_ms); i++) {
        int64_t step_ns = intervals_ms[i] * NS_PER_MS;
        if (longer && step_ns > interval_ns)
            return step_ns;
        if (!longer && step_ns < interval_ns)
            best_ns = step_ns;
    }
    return best_ns;
}

static void regroup(Screen *screen, Feed *origin)
{
    if (origin->regroup && screen->readings > 0)
        who_copy(&screen->shown.who, origin->regroup(origin, screen->who_by, screen->who_index));
}

static void choose_names(Screen *screen, Feed *origin, int key)
{
    int choices = (int)origin->run->count + 1;
    if (key == 'b')
        screen->who_by = (screen->who_by + 1) % WHO_GROUPINGS;
    else
        screen->who_index = (screen->who_index + 1 + (key == 'c' ? 1 : choices - 1)) % choices - 1;
    screen->paused = false;
    screen->names = true;
    regroup(screen, origin);
}

/* Returns NEXT_STOPPED or NEXT_FAILED to end. */
static Next press(Screen *screen, Feed *feed, int key, Error *error)
{
    Feed *origin = feed_origin(feed);
    bool helping = screen->help;
    if (key != KEY_RESIZE)
        screen->help = false;
    uint64_t target = 0;
    if (screen->replaying && player_target(screen, key, &target)) {
        screen->paused = true;
        return player_seek(screen, feed, target, error);
    }
    switch (key) {
    case 'q':
    case 'Q':
        return NEXT_STOPPED;
    case 'h':
    case '?':
        screen->help = !helping;
        break;
    case ' ':
    case 'p':
        screen->paused = !screen->paused;
        break;
    case 'm':
        screen->lead = screen->lead == COLUMN_UTIL ? COLUMN_PERF : COLUMN_UTIL;
        break;
    case '+':
    case '=':
    case '-':
        if (origin->set_interval)
            origin->set_interval(origin, feed->run->interval_ns =
                                             next_interval_ns(feed->run->interval_ns, key != '-'));
        break;
    case 'w':
        screen->names = !screen->names && feed->run->has_who;
        break;
    case 'b':
    case 'c':
    case 'C':
        if (origin->regroup)
            choose_names(screen, origin, key);
        break;
    case 'L' & 0x1f:
        clearok(curscr, TRUE);
        break;
    default:
        break;
    }
    return NEXT_WOKEN;
}

static bool goes_on(Next step)
{
    return step == NEXT_READY || step == NEXT_WOKEN;
}

static Next read_keys(Screen *screen, Feed *feed, Error *error)
{
    /* Under nohup no signal tells us that the terminal has gone. */
    struct pollfd terminal = {STDOUT_FILENO, 0, 0};
    Next step = poll(&terminal, 1, 0) > 0 ? NEXT_STOPPED : NEXT_WOKEN;
    for (int key; goes_on(step) && (key = getch()) != ERR;)
        step = press(screen, feed, key, error);
    return step;
}

static Next await_burners(Screen *screen, Feed *feed, int key_fd, Error *error)
{
    const Reading *reading = NULL;
    Next step = feed->next(feed, key_fd, false, &reading, error);
    if (step == NEXT_READY && !screen->paused) {
        screen_take(screen, reading);
        if (screen->who_by != feed->run->who_by || screen->who_index != CPU_ALL)
            regroup(screen, feed_origin(feed));
    }
    return step;
}

/* A recording plays at its own pace, but for readings so far apart that it would seem to hang. */
static Next await_recording(Screen *screen, Feed *feed, int key_fd, Error *error)
{
    int64_t pause_ns = MIN(screen->shown.elapsed_ns, NS_PER_S);
    struct timespec pause = to_timespec(screen->paused || screen->ended ? NS_PER_S : pause_ns);
    bool woken = ppoll(&(struct pollfd){key_fd, POLLIN, 0}, 1, &pause, NULL) != 0;
    if (signals_stop_requested())
        return NEXT_STOPPED;
    return (woken || screen->paused) && screen->readings > 0
               ? NEXT_WOKEN
               : player_seek(screen, feed, screen->readings, error);
}

static bool follow(Screen *screen, Feed *feed, int key_fd, Error *error)
{
    Next step = NEXT_WOKEN;
    while (goes_on(step)) {
        screen_draw(screen);
        step = (screen->replaying ? await_recording : await_burners)(screen, feed, key_fd, error);
        if (goes_on(step))
            step = read_keys(screen, feed, error);
    }
    return step != NEXT_FAILED;
}

/* A recording may be coming in on the standard input. */
static FILE *open_keyboard(bool replaying)
{
    FILE *keyboard = isatty(STDIN_FILENO) ? stdin : replaying ? fopen("/dev/tty", "re") : NULL;
    return keyboard ? keyboard : fopen("/dev/null", "re");
}

bool live_view(Feed *feed, ColumnId lead, Error *error)
{
    /* Only the character set: numbers keep their point. */
    setlocale(LC_CTYPE, "");
    bool replaying = feed_origin(feed)->rewind;
    FILE *keyboard = open_keyboard(replaying);
    SCREEN *terminal = newterm(NULL, stdout, keyboard);
    if (!terminal)
        return fail(error, "cannot use this terminal; try -b");
    cbreak();
    noecho();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    set_escdelay(25);
    curs_set(0);
    CLEANUP(screen_close) Screen screen;
    screen_open(&screen, feed->run, lead, replaying);
    bool ok = follow(&screen, feed, isatty(fileno(keyboard)) ? fileno(keyboard) : -1, error);
    endwin();
    delscreen(terminal);
    return ok;
}
