/*
 * What the machine used in a stretch of time, by name; and whether that is more than its
 * background. Pure.
 */
#pragma once

#include "reporter/model/who.h"

enum {
    NAME_REST, /* what has no name, or none among the first NAME_LIMIT */
    NAME_DTOP,
    NAME_LIMIT = 128,
};

typedef struct {
    double span_s, steal_s;
    double own_s; /* the command's, where the tracer tells it apart */
    double used_s[NAME_LIMIT];
    double rest_doubt_s; /* how far the kernel's coarse counters may have moved NAME_REST */
} Stretch;

void stretch_add(Stretch *sum, const Stretch *part);

/* The machine without the command, from one stretch or more. Starts zeroed. */
typedef struct {
    Stretch sum;
    uint32_t pieces;
    double squares[NAME_LIMIT]; /* of each piece's use, over its span */
} Background;

void background_add(Background *background, const Stretch *piece);

/* The names that have been met, and what is usual for each. */
typedef struct {
    WhoRow rows[NAME_LIMIT];
    bool by_pid[NAME_LIMIT];           /* or else for any process of that name */
    double used_s[NAME_LIMIT], seen_s; /* in all backgrounds */
    double latest[NAME_LIMIT];         /* in the last piece of one, in CPUs */
    double held[NAME_LIMIT];           /* the most that two pieces in a row have both had */
    double
        habit[NAME_LIMIT]; /* a process's mean use over its life, if a background could miss that */
    uint32_t count;
    bool complete; /* all tasks can be seen, so that NAME_REST is no hidden server */
} Roster;

Roster roster_open(void);

/*
 * Gives the row a place if it has none, and may be worth one. Processes of the first background
 * keep theirs to themselves; later ones share by name, as a server's children come and go.
 */
uint32_t roster_place(Roster *roster, const WhoRow *row, double span_s, bool first);

/* From a piece of background. */
void roster_learn(Roster *roster, const Stretch *piece);
/* From work that does not end, and is to be waited for no more. */
void roster_accept(Roster *roster, const Stretch *piece);

/*
 * The name that is most beyond its usual use in `piece`, if together they are enough to be work
 * that was left behind; else -1. With `before`, only names that were at work then count.
 */
int roster_find_leftover(const Roster *roster, const Stretch *piece, const Stretch *before);
