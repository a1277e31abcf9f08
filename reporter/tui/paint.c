#include "reporter/tui/paint.h"

#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>

static bool colour, utf8;

void paint_setup(void)
{
    static const short foregrounds[] = {
        [INK_TASK] = COLOR_GREEN, [INK_IRQ] = COLOR_RED,      [INK_STEAL] = COLOR_MAGENTA,
        [INK_LABEL] = COLOR_CYAN, [INK_ALERT] = COLOR_YELLOW,
    };
    const char *no_color = getenv("NO_COLOR");
    utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    colour = has_colors() && !(no_color && *no_color) && start_color() == OK &&
             use_default_colors() == OK;
    for (short ink = INK_TASK; colour && ink <= INK_ALERT; ink++)
        init_pair(ink, foregrounds[ink], -1);
}

static void take_ink(Ink ink)
{
    attr_t style = ink == INK_BAND ? A_REVERSE : ink == INK_ALERT ? A_BOLD : A_NORMAL;
    attr_set(style, (short)(colour && ink != INK_BAND ? ink : INK_PLAIN), NULL);
}

int paint_text(int y, int x, Ink ink, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    take_ink(ink);
    if (x < COLS)
        mvaddnstr(y, x, text, COLS - x);
    return x + (int)strlen(text);
}

int paint_if_room(int y, int x, Ink ink, const char *label, const char *value)
{
    if (x + (int)(strlen(label) + strlen(value)) > COLS)
        return x;
    return paint_name(y, paint_text(y, x, INK_LABEL, "%s", label), ink, value);
}

int paint_name(int y, int x, Ink ink, const char *name)
{
    take_ink(ink);
    for (size_t length = 0; *name; name += length) {
        length = MAX(text_character_length(name), 1);
        wchar_t character = L'?';
        int width = mbtowc(&character, name, length) == (int)length && (utf8 || length == 1)
                        ? wcwidth(character)
                        : -1;
        if (x + MAX(width, 1) > COLS)
            break;
        mvaddnstr(y, x, width > 0 ? name : "?", width > 0 ? (int)length : 1);
        x += MAX(width, 1);
    }
    return x;
}

int paint_wrapped(int y, int x, int lines, const char *text)
{
    int line = 0;
    for (size_t room = (size_t)MAX(COLS - x, 1); *text && line < lines; line++) {
        const char *space = strlen(text) > room ? memrchr(text, ' ', room + 1) : NULL;
        size_t length = space ? (size_t)(space - text) : MIN(strlen(text), room);
        paint_text(y + line, x, INK_PLAIN, "%.*s", (int)length, text);
        text += length + (space != NULL);
    }
    return line;
}

void paint_band(int y)
{
    take_ink(INK_BAND);
    mvhline(y, 0, ' ' | A_REVERSE, COLS);
}

void paint_bracket(int y, int x, bool above, bool below)
{
    static const char *const boxes[] = {" ", "\u250c", "\u2514", "\u2502"};
    static const char *const ascii[] = {" ", "/", "\\", "|"};
    take_ink(INK_LABEL);
    mvaddstr(y, x, (utf8 ? boxes : ascii)[2 * above + below]);
}

int paint_number(int y, int x, Ink ink, double value, int width, int decimals)
{
    if (isnan(value))
        return paint_text(y, x, ink, "%*s", width, "-");
    bool rounds_to_zero = fabs(value) * pow(10, decimals) < 0.5;
    return paint_text(y, x, ink, "%*.*f", width, decimals, rounds_to_zero ? 0 : value);
}

int paint_swatch(int y, int x, Ink ink)
{
    /* Without colour, the parts differ by character. */
    static const char marks[] = {[INK_TASK] = '|', [INK_IRQ] = '#', [INK_STEAL] = '~'};
    take_ink(ink);
    mvaddch(y, x, (chtype)(colour ? '|' : marks[ink]));
    return x + 1;
}

int paint_bar(int y, int x, int width, const Row *row, ColumnId lead)
{
    const double *value = row->value;
    double running = 1 - value[COLUMN_STEAL] / 100; /* task and irq are shares of this */
    double parts_pct[] = {value[COLUMN_TASK] * running, value[COLUMN_IRQ] * running,
                          value[COLUMN_STEAL]};
    if (lead != COLUMN_UTIL) {
        parts_pct[0] = value[lead];
        parts_pct[1] = parts_pct[2] = 0;
    }
    int inner = width - 2;
    int filled = 0;
    double sum_pct = 0;
    for (int part = 0; part < 3 && !isnan(parts_pct[0]); part++) {
        sum_pct += fmax(parts_pct[part], 0);
        for (; filled < lround(fmin(sum_pct, 100) * inner / 100); filled++)
            paint_swatch(y, x + 1 + filled, (Ink)(INK_TASK + part));
    }
    paint_text(y, x, INK_PLAIN, "[");
    return paint_text(y, x + width - 1, INK_PLAIN, "]");
}

void paint_level(int y, int x, Ink ink, double fill)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {" ", "_", ".", ":", "-", "=", "+", "*", "#"};
    take_ink(ink);
    mvaddstr(y, x, (utf8 ? blocks : ascii)[lround(8 * fmin(fmax(fill, 0), 1))]);
}
