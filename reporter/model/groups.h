/* --by: a feed that passes another's readings on, with one row for each core, socket or node. */
#pragma once

#include "reporter/model/run.h"

typedef struct {
    Feed feed; /* first, so that a Feed is one of these */
    Run run;
    Group *groups;
    uint32_t *members; /* the source's rows, group by group */
    Row *scratch;
    Reading grouped; /* only its rows and gaps are its own */
} GroupFeed;

/* Fails if a CPU's place is not known. To be closed whatever the result. */
bool group_feed_open(GroupFeed *grouping, Feed *source, Level by, Error *error);
void group_feed_close(GroupFeed *grouping);

/* The run's rows by node, socket and core, so that neighbours stand together. Newly allocated. */
uint32_t *run_order_by_place(const Run *run);
