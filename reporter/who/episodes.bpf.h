// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The BPF program's part that keeps what ran between two turns of a burner, to explain spikes. */
#pragma once

#include "reporter/who/traced.h"

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

/* A burner that was back for this long has seen two gaps. */
enum { EPISODE_PAUSE_NS = 5000 };

/* A ring for each CPU. The reader sets the size. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __type(key, __u32);
    __type(value, TracedEpisode);
} episodes SEC(".maps");

static __always_inline TracedEpisode *episode_at(const TracedCpu *cpu, __u32 id)
{
    __u32 size = cpu->settings.episodes;
    __u32 index = id * size + ((__u32)cpu->episodes_begun & (size - 1));
    return bpf_map_lookup_elem(&episodes, &index);
}

/* The burner has just lost the CPU. An episode that was too short to matter gives up its place. */
static __always_inline void begin_episode(TracedCpu *cpu, __u64 now_ns)
{
    if (!cpu->settings.least_episode_ns)
        return;
    __u32 id = bpf_get_smp_processor_id();
    TracedEpisode *episode = episode_at(cpu, id);
    if (!episode || now_ns - episode->end_ns < EPISODE_PAUSE_NS)
        return;
    cpu->episodes_begun += episode->total_ns >= (__s64)cpu->settings.least_episode_ns;
    if (!(episode = episode_at(cpu, id)))
        return;
    episode->count = 0;
    episode->total_ns = 0;
    episode->start_ns = episode->end_ns = now_ns;
}

/* A cause that finds the episode full takes the place of the least, if it is more. */
static __noinline void extend_episode(const TracedCpu *cpu, const TracedCause *cause, __u64 now_ns)
{
    TracedEpisode *episode = episode_at(cpu, cause->key.cpu);
    if (!episode)
        return;
    episode->end_ns = now_ns;
    episode->total_ns += cause->ns;
    TracedCause *least = episode->causes;
    for (unsigned i = 0; i < TRACED_CAUSES; i++) {
        TracedCause *known = &episode->causes[i];
        if (i == episode->count) {
            *known = *cause;
            episode->count++;
            return;
        }
        if (known->key.kind == cause->key.kind && known->tid == cause->tid &&
            known->key.name.words[0] == cause->key.name.words[0]) {
            known->ns += cause->ns;
            return;
        }
        least = known->ns < least->ns ? known : least;
    }
    if (least->ns < cause->ns)
        *least = *cause;
}
