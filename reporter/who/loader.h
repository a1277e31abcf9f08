/* Loading the BPF program, and attaching it to the kernel's tracepoints. */
#pragma once

#include "common/error.h"
#include "reporter/who/traced.h"

#include <bpf/libbpf.h>

enum { LOADER_MOST_LINKS = 32 };

typedef struct {
    uint32_t cpus, sums, episodes; /* the tables' sizes */

    struct bpf_object *object;
    struct bpf_link *links[LOADER_MOST_LINKS];
    uint32_t link_count;
    int sums_fds[2];
    TracedCpu *states;
    TracedEpisode *rings;
} Loader;

/* The sizes are filled in. On failure, the error names what is lacking. To be closed either way. */
bool loader_load(Loader *loader, Error *error);
void loader_close(Loader *loader);
