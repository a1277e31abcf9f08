/* The kernel's fields that the BPF program reads. libbpf finds their offsets in the kernel's BTF.
 */
#pragma once

#include <linux/types.h>

enum { SCHED_IDLE = 5, PF_WQ_WORKER = 0x20 };

enum cgroup_subsys_id { cpu_cgrp_id };

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct kernfs_node {
    __u64 id;
};

struct cgroup {
    struct kernfs_node *kn;
};

struct cgroup_subsys_state {
    struct cgroup *cgroup;
};

struct css_set {
    struct cgroup_subsys_state *subsys[1];
    struct cgroup *dfl_cgrp;
};

struct ns_common {
    unsigned inum;
};

struct pid_namespace {
    struct ns_common ns;
};

struct upid {
    int nr;
    struct pid_namespace *ns;
};

struct pid {
    unsigned level;
    struct upid numbers[1];
};

struct sched_entity {
    __u64 sum_exec_runtime;
};

struct task_struct {
    unsigned flags, policy;
    int pid, tgid;
    struct sched_entity se;
    struct task_struct *real_parent, *group_leader;
    struct pid *thread_pid;
    void *worker_private; /* since Linux 5.17 */
    __u64 start_time;
    char comm[16];
    struct css_set *cgroups;
};

struct kthread {
    void *data;
};

struct worker {
    char desc[24];
};

struct irqaction {
    const char *name;
};

#pragma clang attribute pop
