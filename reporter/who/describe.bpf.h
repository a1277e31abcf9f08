// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The BPF program's part that tells who a task is: its names, ids, cgroup and descent. */
#pragma once

#include "common/burner_name.h"
#include "reporter/who/traced.h"

#include "reporter/who/kernel_types.bpf.h"

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

enum { MOST_ANCESTORS = 32, MOST_NAMESPACE_LEVELS = 8 };

int reader_tgid; /* as the kernel numbers it */

/* 0 for a task that the reader's namespace does not hold. */
static __noinline int translate(const struct pid *pid, __u32 namespace)
{
    unsigned deepest = BPF_CORE_READ(pid, level);
    const char *numbers = (const char *)pid + bpf_core_field_offset(pid->numbers);
    for (__u64 level = 1; level <= deepest && level <= MOST_NAMESPACE_LEVELS; level++) {
        const struct upid *number =
            (const void *)(numbers + level * bpf_core_type_size(struct upid));
        if (BPF_CORE_READ(number, ns, ns.inum) == namespace)
            return BPF_CORE_READ(number, nr);
    }
    return 0;
}

static __noinline bool descends_from_reader(const struct task_struct *task)
{
    for (int i = 0, tgid = 2; i < MOST_ANCESTORS && tgid > 1; i++) {
        task = BPF_CORE_READ(task, real_parent);
        tgid = BPF_CORE_READ(task, tgid);
        if (tgid == reader_tgid)
            return tgid != 0;
    }
    return false;
}

static __noinline __u64 cgroup_of(const struct task_struct *task, __u8 version)
{
    const struct css_set *set = BPF_CORE_READ(task, cgroups);
    if (version == 2)
        return BPF_CORE_READ(set, dfl_cgrp, kn, id);
    if (!bpf_core_enum_value_exists(enum cgroup_subsys_id, cpu_cgrp_id))
        return 0;
    const struct cgroup_subsys_state *state = NULL;
    __u64 index = bpf_core_enum_value(enum cgroup_subsys_id, cpu_cgrp_id);
    bpf_probe_read_kernel(&state, sizeof(void *),
                          (const char *)set->subsys + index * sizeof(void *));
    return BPF_CORE_READ(state, cgroup, kn, id);
}

/* The workqueue that it served last, as /proc shows it. */
static __always_inline void name_worker(TracedKey *key, const struct task_struct *task)
{
    key->kind = TRACED_WORKER;
    key->name.words[2] = key->name.words[3] = 0;
    if (!bpf_core_field_exists(task->worker_private))
        return;
    const struct kthread *kthread = BPF_CORE_READ(task, worker_private);
    const struct worker *worker = BPF_CORE_READ(kthread, data);
    bpf_core_read_str(key->name.task.process, sizeof key->name.task.process, &worker->desc);
}

/* A pointer that is loaded directly is quicker, but makes the verifier search all of BTF. */
static __noinline void describe(TracedCpu *cpu, const struct task_struct *task)
{
    const TracedSettings *settings = &cpu->settings;
    const __u64 *comm = (const void *)task->comm;
    TracedCause *who = &cpu->task;
    __u64 process_began_ns = task->start_time;
    who->key = (TracedKey){bpf_get_smp_processor_id(), TRACED_TASK,
                           .name.words = {comm[0], comm[1], comm[0], comm[1]}};
    who->pid = task->tgid;
    who->tid = task->pid;
    if (task->pid != task->tgid) {
        const struct task_struct *leader = task->group_leader;
        process_began_ns = leader->start_time;
        who->key.name.words[2] = ((const __u64 *)leader->comm)[0];
        who->key.name.words[3] = ((const __u64 *)leader->comm)[1];
    } else if (task->flags & PF_WQ_WORKER) {
        name_worker(&who->key, task);
    }
    if (settings->pid_namespace) {
        who->pid =
            translate(BPF_CORE_READ(task, group_leader, thread_pid), settings->pid_namespace);
        who->tid = translate(BPF_CORE_READ(task, thread_pid), settings->pid_namespace);
    }
    if (settings->cgroups)
        who->key.cgroup = cgroup_of(task, settings->cgroups);
    if (settings->reader_pid && who->pid == settings->reader_pid)
        reader_tgid = task->tgid;
    else if (settings->reader_pid && process_began_ns > settings->opened_ns)
        who->key.own = descends_from_reader(task);
    who->key.pid = process_began_ns > cpu->young_after_ns ? 0 : who->pid;
    who->key.id = task->start_time > cpu->young_after_ns ? 0 : who->tid;
}

/* A task that poses as one shows as unexplained time. */
static __always_inline bool is_burner(const struct task_struct *task)
{
    const char *name = task->comm;
    return task->policy == SCHED_IDLE && *(const __u64 *)name == *(const __u64 *)BURNER_PREFIX &&
           name[8] == BURNER_PREFIX[8] && name[9] == BURNER_PREFIX[9];
}

static __always_inline bool may_have_new_name(const TracedKey *key, const struct task_struct *task)
{
    const __u64 *comm = (const void *)task->comm;
    return key->kind == TRACED_WORKER || key->name.words[0] != comm[0] ||
           key->name.words[1] != comm[1];
}
