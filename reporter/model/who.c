#include "reporter/model/who.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const who_kind_names[] = {"task", "irq", "softirq", "other"};
const char *const who_by_names[] = {"process", "thread", "cgroup"};

WhoRow who_row(WhoKind kind, int32_t pid, const char *name)
{
    WhoRow row = {kind, pid, .seconds = NAN, .count = NAN};
    size_t excess = MAX(strlen(name) + 1, sizeof row.name) - sizeof row.name;
    snprintf(row.name, sizeof row.name, "%s", name + excess);
    text_make_printable(row.name);
    return row;
}

void who_free(WhoList *list)
{
    free(list->rows);
    free(list->index);
    *list = (WhoList){0};
}

static size_t index_size(const WhoList *list)
{
    return 2 * (size_t)list->capacity;
}

/* Where the row's number is, or belongs. */
static uint16_t *place_of(const WhoList *list, const WhoRow *row)
{
    uint32_t hash = (uint32_t)row->pid;
    for (const char *at = row->name; *at; at++)
        hash = hash * 31 + (uint8_t)*at;
    for (size_t i = hash * UINT32_C(0x9e3779b1) >> 16;; i++) {
        uint16_t *place = &list->index[i & (index_size(list) - 1)];
        const WhoRow *other = *place ? &list->rows[*place - 1] : NULL;
        if (!other || (other->kind == row->kind && other->pid == row->pid &&
                       other->own == row->own && strcmp(other->name, row->name) == 0))
            return place;
    }
}

static void reindex(WhoList *list)
{
    if (list->capacity)
        memset(list->index, 0, index_size(list) * sizeof *list->index);
    for (uint32_t i = 0; i < list->count; i++)
        *place_of(list, &list->rows[i]) = (uint16_t)(i + 1);
}

void who_clear(WhoList *list)
{
    list->count = 0;
    reindex(list);
}

const WhoRow *who_find(const WhoList *list, const WhoRow *row)
{
    uint16_t number = list->count ? *place_of(list, row) : 0;
    return number ? &list->rows[number - 1] : NULL;
}

static double sum_known(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : a + b;
}

/* There is room, or the list may still grow. */
static void insert(WhoList *list, const WhoRow *row)
{
    if (list->count == list->capacity) {
        list->capacity = MAX(2 * list->capacity, 16);
        list->rows = must(realloc(list->rows, list->capacity * sizeof *list->rows));
        list->index = must(realloc(list->index, index_size(list) * sizeof *list->index));
        reindex(list);
    }
    uint16_t *place = place_of(list, row);
    if (*place == 0) {
        list->rows[list->count++] = *row;
        *place = (uint16_t)list->count;
        return;
    }
    WhoRow *sum = &list->rows[*place - 1];
    sum->seconds = sum_known(sum->seconds, row->seconds);
    sum->count = sum_known(sum->count, row->count);
}

void who_add(WhoList *list, const WhoRow *row)
{
    if (list->count + 1 >= WHO_ROW_LIMIT)
        who_fold(list, WHO_ROW_LIMIT / 2, 0);
    insert(list, row);
}

void who_add_other(WhoList *list, const char *name, double seconds)
{
    WhoRow row = who_row(WHO_OTHER, 0, name);
    row.seconds = seconds;
    who_add(list, &row);
}

void who_add_all(WhoList *list, const WhoList *more)
{
    for (uint32_t i = 0; i < more->count; i++)
        who_add(list, &more->rows[i]);
}

void who_copy(WhoList *list, const WhoList *from)
{
    who_clear(list);
    who_add_all(list, from);
}

double who_total_s(const WhoList *list)
{
    double total_s = 0;
    for (uint32_t i = 0; i < list->count; i++)
        total_s = sum_known(total_s, list->rows[i].seconds);
    return total_s;
}

/* 0 for a row with a name of its own, else its place among dtop's. */
static size_t rank_of(const WhoRow *row)
{
    static const char *const order[] = {WHO_REST, WHO_INTERRUPTS, WHO_ENTRY, WHO_UNEXPLAINED,
                                        WHO_FLOOR};
    for (size_t i = 0; row->kind == WHO_OTHER && i < COUNT_OF(order); i++)
        if (strcmp(row->name, order[i]) == 0)
            return i + 1;
    return 0;
}

static int descending(double a, double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a < b) - (a > b);
}

static int compare(const void *left, const void *right)
{
    const WhoRow *a = left;
    const WhoRow *b = right;
    const int keys[] = {(int)rank_of(a) - (int)rank_of(b), descending(a->seconds, b->seconds),
                        descending(a->count, b->count), strcmp(a->name, b->name)};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i])
            return keys[i];
    return descending(b->pid, a->pid);
}

static void sort(WhoList *list)
{
    if (list->count)
        qsort(list->rows, list->count, sizeof *list->rows, compare);
    reindex(list);
}

void who_merge_names(WhoList *list)
{
    CLEANUP(who_free) WhoList apart = *list;
    CLEANUP(who_free) WhoList tally = {0};
    *list = (WhoList){0};
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < apart.count; i++) {
            WhoRow row = apart.rows[i];
            row.pid = 0;
            row.count = pass == 0 ? 1 : row.count;
            if (pass == 1 && who_find(&tally, &row)->count == 1)
                row.pid = apart.rows[i].pid;
            insert(pass == 0 ? &tally : list, &row);
        }
    sort(list);
}

/* A build's thousands of compilers are small one by one, and large by their name. */
static void merge_names_from(WhoList *list, uint32_t first)
{
    CLEANUP(who_free) WhoList tail = {0};
    for (uint32_t i = first; i < list->count; i++)
        insert(&tail, &list->rows[i]);
    who_merge_names(&tail);
    list->count = first;
    reindex(list);
    for (uint32_t i = 0; i < tail.count; i++)
        insert(list, &tail.rows[i]);
    sort(list);
}

void who_fold(WhoList *list, uint32_t most, double least_s)
{
    sort(list);
    if (most < list->count && !rank_of(&list->rows[most]))
        merge_names_from(list, most / 2);
    WhoRow rest = who_row(WHO_OTHER, 0, WHO_REST);
    uint32_t kept = 0;
    uint32_t timed = 0;
    uint32_t untimed = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const WhoRow *row = &list->rows[i];
        bool stays = isnan(row->seconds) ? untimed++ < most / 3
                                         : timed++ < most && fabs(row->seconds) >= least_s;
        if (rank_of(row) || stays)
            list->rows[kept++] = *row;
        else
            rest.seconds = sum_known(rest.seconds, row->seconds);
    }
    list->count = kept;
    reindex(list);
    if (!isnan(rest.seconds))
        insert(list, &rest);
    sort(list);
}

void who_balance(WhoList *list, double total_s, double unit_s)
{
    who_fold(list, WHO_ROWS_WRITTEN, 0);
    for (uint32_t i = 0; i < list->count; i++)
        list->rows[i].seconds = round(list->rows[i].seconds / unit_s) * unit_s;
    who_add_other(list, WHO_UNEXPLAINED, round((total_s - who_total_s(list)) / unit_s) * unit_s);
    sort(list);
}
