#include "reporter/tui/player.h"

#include <curses.h>

enum { PAGE_READINGS = 60 };

static Next advance(Screen *screen, Feed *feed, uint64_t index, Error *error)
{
    Next step = NEXT_READY;
    while (screen->readings <= index && step == NEXT_READY) {
        const Reading *reading = NULL;
        step = feed->next(feed, -1, false, &reading, error);
        if (step == NEXT_READY)
            screen_take(screen, reading);
    }
    return step;
}

Next player_seek(Screen *screen, Feed *feed, uint64_t index, Error *error)
{
    if (index + 1 < screen->readings) {
        /* The history may still hold all that is to be shown. */
        uint64_t first = index - MIN(index, (uint64_t)MIN(COLS, HISTORY_LENGTH - 1));
        bool remembered = screen->history_start <= first;
        Feed *origin = feed_origin(feed);
        screen->readings = origin->rewind(origin, remembered ? index : first);
        screen->history_start = MIN(screen->history_start, screen->readings);
        screen->ended = false;
    }
    Next step = screen->ended ? NEXT_ENDED : advance(screen, feed, index, error);
    screen->ended = step == NEXT_ENDED;
    return screen->ended ? NEXT_READY : step;
}

bool player_target(const Screen *screen, int key, uint64_t *index)
{
    static const struct {
        int key, other_key;
        int64_t move;
    } moves[] = {
        {KEY_RIGHT, '.', 1},
        {KEY_LEFT, ',', -1},
        {KEY_NPAGE, '>', PAGE_READINGS},
        {KEY_PPAGE, '<', -PAGE_READINGS},
        {KEY_END, 'G', INT64_MAX / 2},
        {KEY_HOME, 'g', -INT64_MAX / 2},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (key == moves[i].key || key == moves[i].other_key) {
            *index = (uint64_t)MAX((int64_t)screen->readings - 1 + moves[i].move, 0);
            return true;
        }
    return false;
}
