#include "reporter/bench/stretch.h"

#include <math.h>
#include <string.h>

/* A name is worth a place from this share of a CPU. */
#define LEAST_SHARE 0.001
/* A background may be this many times its usual, and still be itself. */
#define BACKGROUND_SWING 4.0
/* Less than either of these is housekeeping, such as a kworker's turn. */
#define LEFTOVER_SHARE 0.02
#define LEFTOVER_S 0.0005

void stretch_add(Stretch *sum, const Stretch *part)
{
    sum->span_s += part->span_s;
    sum->steal_s += part->steal_s;
    sum->own_s += part->own_s;
    sum->rest_doubt_s = part->rest_doubt_s;
    for (int i = 0; i < NAME_LIMIT; i++)
        sum->used_s[i] += part->used_s[i];
}

void background_add(Background *background, const Stretch *piece)
{
    stretch_add(&background->sum, piece);
    background->pieces++;
    for (int i = 0; i < NAME_LIMIT; i++)
        background->squares[i] += piece->used_s[i] * piece->used_s[i] / piece->span_s;
}

Roster roster_open(void)
{
    return (Roster){{who_row(WHO_OTHER, 0, WHO_UNEXPLAINED), who_row(WHO_TASK, 0, "dtop")},
                    .count = NAME_DTOP + 1};
}

uint32_t roster_place(Roster *roster, const WhoRow *row, double span_s, bool first)
{
    for (uint32_t i = NAME_DTOP + 1; i < roster->count; i++) {
        WhoRow *known = &roster->rows[i];
        if (known->kind != row->kind || (roster->by_pid[i] && known->pid != row->pid) ||
            strcmp(known->name, row->name) != 0)
            continue;
        known->pid = known->pid == row->pid ? row->pid : 0;
        return i;
    }
    if (roster->count == NAME_LIMIT || !(row->seconds >= LEAST_SHARE * span_s))
        return NAME_REST;
    roster->rows[roster->count] = who_row(row->kind, row->pid, row->name);
    roster->by_pid[roster->count] = first && row->pid;
    return roster->count++;
}

void roster_learn(Roster *roster, const Stretch *piece)
{
    roster->seen_s += piece->span_s;
    for (uint32_t i = 0; i < roster->count; i++) {
        double rate = fabs(piece->used_s[i]) / piece->span_s;
        roster->used_s[i] += fabs(piece->used_s[i]);
        roster->held[i] = fmax(roster->held[i], fmin(rate, roster->latest[i]));
        roster->latest[i] = rate;
    }
}

void roster_accept(Roster *roster, const Stretch *piece)
{
    for (uint32_t i = 0; i < roster->count; i++)
        roster->held[i] = fmax(roster->held[i], piece->used_s[i] / piece->span_s);
}

int roster_find_leftover(const Roster *roster, const Stretch *piece, const Stretch *before)
{
    int most = -1;
    double most_s = 0;
    double all_s = 0;
    for (uint32_t i = 0; i < roster->count; i++) {
        double usual = fmax(roster->held[i], roster->used_s[i] / roster->seen_s);
        double beyond_s = piece->used_s[i] - BACKGROUND_SWING * usual * piece->span_s -
                          (i == NAME_REST ? piece->rest_doubt_s : 0);
        if (i == NAME_DTOP || beyond_s <= 0 || (before && before->used_s[i] <= 0))
            continue;
        all_s += beyond_s;
        most = beyond_s > most_s ? (int)i : most;
        most_s = fmax(most_s, beyond_s);
    }
    return all_s > fmax(LEFTOVER_SHARE * piece->span_s, LEFTOVER_S) ? most : -1;
}
