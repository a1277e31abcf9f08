#include "reporter/live.h"

#include "common/clock.h"
#include "reporter/screen.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <string.h>
#include <term.h>

static const int64_t intervals_ms[] = {100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000};

static bool available(void)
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

/* Returns STEP_WOKEN to go on. */
static Step press(Screen *screen, Session *session, int key, Error *error)
{
    bool helping = screen->help;
    if (key != KEY_RESIZE)
        screen->help = false;
    switch (key) {
    case 'q':
    case 'Q':
        return STEP_STOPPED;
    case 'h':
    case '?':
        screen->help = !helping;
        break;
    case ' ':
    case 'p':
        screen->paused = !screen->paused;
        break;
    case 'm':
        screen->mode = screen->mode == MODE_UTILIZATION ? MODE_PERFORMANCE : MODE_UTILIZATION;
        break;
    case '+':
    case '=':
    case '-':
        if (!session_begin(session, next_interval_ns(session->pacer.interval_ns, key != '-'),
                           error))
            return STEP_FAILED;
        break;
    case 'L' & 0x1f:
        clearok(curscr, TRUE);
        break;
    default:
        break;
    }
    return STEP_WOKEN;
}

static Step read_keys(Screen *screen, Session *session, Error *error)
{
    /* Under nohup no signal tells us that the terminal has gone. */
    struct pollfd terminal = {STDOUT_FILENO, 0, 0};
    Step step = poll(&terminal, 1, 0) > 0 ? STEP_STOPPED : STEP_WOKEN;
    for (int key; step == STEP_WOKEN && (key = getch()) != ERR;)
        step = press(screen, session, key, error);
    return step;
}

static bool follow(Screen *screen, Session *session, Error *error)
{
    int key_fd = isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
    if (!session_begin(session, session->options->interval_ns, error))
        return false;
    for (;;) {
        screen_draw(screen);
        Step step = session_wait(session, key_fd, error);
        if (step == STEP_SAMPLED && !screen->paused)
            screen_take(screen, session_reading(session));
        if (step == STEP_WOKEN || step == STEP_SAMPLED)
            step = read_keys(screen, session, error);
        if (step == STEP_STOPPED || step == STEP_FAILED)
            return step == STEP_STOPPED;
    }
}

static bool run(Session *session, Error *error)
{
    /* Only the character set: numbers keep their point. */
    setlocale(LC_CTYPE, "");
    FILE *keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/null", "re");
    SCREEN *terminal = newterm(NULL, stdout, keyboard);
    if (!terminal)
        return fail(error, "cannot use this terminal; try -b");
    cbreak();
    noecho();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    set_escdelay(25);
    curs_set(0);
    Screen screen;
    screen_open(&screen, session);
    bool ok = follow(&screen, session, error);
    endwin();
    delscreen(terminal);
    return ok;
}

const View live_view = {available, run};
