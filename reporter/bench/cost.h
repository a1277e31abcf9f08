/* dtop -- COMMAND: what the whole machine spent on a command. */
#pragma once

#include "reporter/bench/command.h"
#include "reporter/output/sink.h"
#include "reporter/source/sampler.h"

typedef struct {
    Commands commands;
    uint64_t runs, warmup, per; /* 0 where not given */
    bool json;
} CostOptions;

/* Returns the exit status: the command's, unless that is 0 and dtop itself failed. */
int cost_run(Sampler *sampler, Run *run, const CostOptions *options, Sink *sink, Error *error);
