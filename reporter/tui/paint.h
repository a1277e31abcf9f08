/* The live view's drawing primitives, with and without colour and UTF-8. */
#pragma once

#include "reporter/model/reading.h"

typedef enum { INK_PLAIN, INK_TASK, INK_IRQ, INK_STEAL, INK_LABEL, INK_ALERT, INK_BAND } Ink;

/* After curses has started. */
void paint_setup(void);

/* Writes at a place, cut off at the screen's edge. Returns the column after it. */
int paint_text(int y, int x, Ink ink, const char *format, ...) PRINTF_LIKE(4);

/* A label and its value, or nothing if they do not fit whole. */
int paint_if_room(int y, int x, Ink ink, const char *label, const char *value);

/* Printable UTF-8 from outside, cut between characters; what the terminal cannot show is '?'. */
int paint_name(int y, int x, Ink ink, const char *name);

/* Breaks it between words. Returns the lines that it took, of `lines` at most. */
int paint_wrapped(int y, int x, int lines, const char *text);

/* Fills a line, to write on with INK_BAND. */
void paint_band(int y);

/* One cell of a bracket, which goes on above, below, both or not at all. */
void paint_bracket(int y, int x, bool above, bool below);

/* Right-aligned; a dash for NAN. */
int paint_number(int y, int x, Ink ink, double value, int width, int decimals);

/* A bar in brackets, `width` wide with them: task, irq and steal, or else the one `lead` figure. */
int paint_bar(int y, int x, int width, const Row *row, ColumnId lead);

/* One cell of a bar's part, for legends. */
int paint_swatch(int y, int x, Ink ink);

/* One cell filled from the bottom, by `fill` from 0 to 1. */
void paint_level(int y, int x, Ink ink, double fill);
