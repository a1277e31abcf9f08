/* From the options to the commands that are to be run. */
#pragma once

#include "config/options.h"
#include "reporter/bench/sweep.h"

#include <regex.h>

#define SHELL "/bin/sh"

typedef enum { HOOK_SETUP, HOOK_PREPARE, HOOK_CONCLUDE, HOOK_CLEANUP, HOOKS } Hook;
extern const char *const hook_names[HOOKS];

typedef struct {
    Words argv;
    bool by_shell;
    char *label;          /* printable: the user's, or else the command as one would type it */
    char *letter;         /* A to Z, then numbers */
    char *hooks[HOOKS];   /* shell lines, or NULL */
    char *input;          /* a path, or NULL */
    uint32_t combination; /* of the sweep */
} Command;

typedef struct {
    const Options *options;
    Sweep sweep;
    Command *commands;
    uint32_t count;
    uint64_t runs; /* of each command; with --precision or --max-time, the most */
    bool open_ended;
    bool counts_operations; /* by `pattern` */
    regex_t pattern;
} Plan;

/* Fails on misuse. To be freed whatever the result. */
bool plan_make(Plan *plan, const Options *options, Error *error);
void plan_free(Plan *plan);

/* Whether anything runs more than once, or beside another command. */
static inline bool plan_repeats(const Plan *plan)
{
    return plan->runs > 1 || plan->count > 1 || plan->options->warmup > 0;
}
