// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Sums, in the kernel, the time of each task, interrupt and softirq on the watched CPUs.
 *
 * A task's time is the gain of its own CPU clock, less the handlers that hit it. It is added when
 * the task leaves the CPU, and after each interrupt that has moved that clock on.
 */
#include "reporter/who/traced.h"

#include "reporter/who/kernel_types.bpf.h"

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

char licence[] SEC("license") = "Dual MIT/GPL";

/* A burner that was back for this long has seen two gaps. */
enum { EPISODE_PAUSE_NS = 5000 };
/* In a guest a tick takes up to 30 us. In a longer one, other timers fell due. */
enum { LONGEST_TICK_NS = 50000 };
enum { MOST_ANCESTORS = 32, MOST_NAMESPACE_LEVELS = 8 };

/* The reader sets the sizes. */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __type(key, TracedKey);
    __type(value, TracedSum);
} sums_0 SEC(".maps"), sums_1 SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __type(key, __u32);
    __type(value, TracedCpu);
} cpus SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __type(key, __u32);
    __type(value, TracedEpisode);
} episodes SEC(".maps");

int reader_tgid; /* as the kernel numbers it */

static __always_inline TracedCpu *this_cpu(void)
{
    __u32 id = bpf_get_smp_processor_id();
    TracedCpu *cpu = bpf_map_lookup_elem(&cpus, &id);
    return cpu && cpu->watched ? cpu : NULL;
}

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

/* Its name is "dtop-burn/N". A task that poses as one shows as unexplained time. */
static __always_inline bool is_burner(const struct task_struct *task)
{
    const char *name = task->comm;
    return task->policy == SCHED_IDLE && *(const __u64 *)name == *(const __u64 *)"dtop-bur" &&
           name[8] == 'n' && name[9] == '/';
}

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

static __always_inline void add_to_sum(TracedCpu *cpu, const TracedCause *cause, __s64 ns,
                                       __u64 count)
{
    void *table = cpu->side ? (void *)&sums_1 : (void *)&sums_0;
    TracedSum *sum = bpf_map_lookup_elem(table, &cause->key);
    if (!sum) {
        const TracedSum first = {.pid = cause->pid, .tid = cause->tid};
        bpf_map_update_elem(table, &cause->key, &first, BPF_NOEXIST);
        sum = bpf_map_lookup_elem(table, &cause->key);
    }
    if (!sum) {
        __sync_fetch_and_add(&cpu->overflow_ns, ns);
        return;
    }
    sum->ns += ns;
    sum->count += count;
    if (cause->key.kind >= TRACED_DEVICE) {
        sum->on_burner_ns += cpu->runner == TRACED_ON_BURNER ? ns : 0;
        sum->on_idle_ns += cpu->runner == TRACED_ON_IDLE ? ns : 0;
    }
    if (sum->pid != cause->pid)
        sum->pid = TRACED_SEVERAL;
    if (sum->tid != cause->tid)
        sum->tid = TRACED_SEVERAL;
}

static __always_inline void charge_handler(TracedCpu *cpu, const TracedCause *cause, __u64 now_ns)
{
    add_to_sum(cpu, cause, cause->ns, 1);
    if (cpu->settings.least_episode_ns)
        extend_episode(cpu, cause, now_ns);
}

static __always_inline void charge_task(TracedCpu *cpu, const struct task_struct *task,
                                        __u64 now_ns)
{
    __s64 handled_ns = (__s64)(cpu->hard_ns + cpu->soft_ns - cpu->handled_before_ns);
    __s64 advance_ns = cpu->advanced_ns - cpu->repaid_ns;
    cpu->task.ns = (__s64)(task->se.sum_exec_runtime - cpu->runtime_ns) -
                   (cpu->irq_accounted ? 0 : handled_ns);
    add_to_sum(cpu, &cpu->task, cpu->task.ns - advance_ns, cpu->uncounted);
    cpu->repaid_ns += advance_ns;
    cpu->uncounted = 0;
    if (cpu->settings.least_episode_ns)
        extend_episode(cpu, &cpu->task, now_ns);
}

static __always_inline void start_clock(TracedCpu *cpu, const struct task_struct *task,
                                        __u64 now_ns)
{
    cpu->since_ns = now_ns;
    cpu->runtime_ns = task->se.sum_exec_runtime;
    cpu->handled_before_ns = cpu->hard_ns + cpu->soft_ns;
}

static __always_inline void begin_turn(TracedCpu *cpu, const struct task_struct *task, __u64 now_ns)
{
    cpu->runner = task->pid == 0    ? TRACED_ON_IDLE
                  : is_burner(task) ? TRACED_ON_BURNER
                                    : TRACED_ON_TASK;
    cpu->thread = (__u64)task->pid;
    if (cpu->runner != TRACED_ON_TASK)
        return;
    cpu->repaid_ns = cpu->advanced_ns;
    cpu->uncounted = 1;
    describe(cpu, task);
    start_clock(cpu, task, now_ns);
}

/* A kernel may withhold events. A turn whose end or start we missed is left unexplained. */
static __always_inline bool has_the_turn(const TracedCpu *cpu, const struct task_struct *task)
{
    return cpu->runner != TRACED_ON_UNKNOWN && cpu->thread == (__u64)task->pid;
}

static __always_inline void end_softirq(TracedCpu *cpu, __u64 now_ns)
{
    TracedCause cause = {{bpf_get_smp_processor_id(), TRACED_SOFTIRQ, .id = (__s32)cpu->softirq},
                         .tid = (__s32)cpu->softirq};
    cause.ns = (__s64)(now_ns - cpu->soft_since_ns - (cpu->hard_ns - cpu->hard_before_soft_ns));
    cpu->soft_ns += (__u64)cause.ns;
    cpu->soft_since_ns = 0;
    charge_handler(cpu, &cause, now_ns);
}

static __always_inline bool may_have_new_name(const TracedKey *key, const struct task_struct *task)
{
    const __u64 *comm = (const void *)task->comm;
    return key->kind == TRACED_WORKER || key->name.words[0] != comm[0] ||
           key->name.words[1] != comm[1];
}

SEC("tp_btf/sched_switch")
int on_switch(const __u64 *arguments)
{
    const struct task_struct *const *tasks = (const void *)arguments;
    TracedCpu *cpu = this_cpu();
    if (!cpu)
        return 0;
    __u64 now_ns = bpf_ktime_get_ns();
    if (cpu->soft_since_ns) /* PREEMPT_RT preempts softirqs. The rest of this one is its thread's.
                             */
        end_softirq(cpu, now_ns);
    if (cpu->runner == TRACED_ON_TASK && has_the_turn(cpu, tasks[1])) {
        if (may_have_new_name(&cpu->task.key, tasks[1]))
            describe(cpu, tasks[1]);
        charge_task(cpu, tasks[1], now_ns);
    } else {
        begin_episode(cpu, now_ns);
    }
    begin_turn(cpu, tasks[2], now_ns);
    return 0;
}

static __always_inline TracedCpu *enter_hard(TracedKind kind, __u64 number)
{
    TracedCpu *cpu = this_cpu();
    if (!cpu)
        return NULL;
    cpu->hard = (TracedKey){bpf_get_smp_processor_id(), (__u16)kind, .id = (__s32)number};
    cpu->hard_since_ns = bpf_ktime_get_ns();
    const struct task_struct *task = bpf_get_current_task_btf();
    if (!has_the_turn(cpu, task))
        cpu->runner = TRACED_ON_UNKNOWN;
    if (cpu->runner != TRACED_ON_TASK && !cpu->soft_since_ns)
        begin_episode(cpu, cpu->hard_since_ns);
    return cpu;
}

SEC("raw_tp")
int on_device_entry(const struct bpf_raw_tracepoint_args *context)
{
    const struct irqaction *const *actions = (const void *)context->args;
    const struct irqaction *action = actions[1];
    TracedCpu *cpu = enter_hard(TRACED_DEVICE, context->args[0]);
    if (cpu)
        bpf_probe_read_kernel_str(cpu->hard.name.device, sizeof cpu->hard.name.device,
                                  BPF_CORE_READ(action, name));
    return 0;
}

SEC("raw_tp")
int on_vector_entry(const struct bpf_raw_tracepoint_args *context)
{
    enter_hard(TRACED_VECTOR, context->args[0]);
    return 0;
}

/* A plain tick is part of what a running task costs, by its own clock as by the burners. */
static __always_inline bool is_tick_of(const TracedCpu *cpu, const struct task_struct *task,
                                       const TracedCause *cause, __u64 now_ns)
{
    return cpu->runner == TRACED_ON_TASK && !cpu->irq_accounted && !cpu->soft_since_ns &&
           cause->key.kind == TRACED_VECTOR && cause->key.id == TRACED_TIMER_VECTOR &&
           cause->ns < LONGEST_TICK_NS && task->se.sum_exec_runtime != cpu->runtime_ns &&
           now_ns - cpu->ticked_at_ns > cpu->settings.tick_ns - cpu->settings.tick_ns / 8;
}

SEC("raw_tp")
int on_hard_exit(const void *context __attribute__((unused)))
{
    TracedCpu *cpu = this_cpu();
    if (!cpu || !cpu->hard_since_ns)
        return 0;
    __u64 now_ns = bpf_ktime_get_ns();
    TracedCause cause = {cpu->hard, .tid = cpu->hard.id,
                         .ns = (__s64)(now_ns - cpu->hard_since_ns)};
    const struct task_struct *task = bpf_get_current_task_btf();
    if (is_tick_of(cpu, task, &cause, now_ns)) {
        cpu->ticked_at_ns = now_ns;
        cause.ns = 0;
    }
    cpu->hard_ns += (__u64)cause.ns;
    cpu->hard_since_ns = 0;
    charge_handler(cpu, &cause, now_ns);

    /* A burner takes its name while it runs. */
    if (cpu->runner == TRACED_ON_UNKNOWN || (cpu->runner == TRACED_ON_TASK && is_burner(task))) {
        begin_turn(cpu, task, now_ns);
    } else if (cpu->runner == TRACED_ON_TASK && !cpu->soft_since_ns &&
               task->se.sum_exec_runtime != cpu->runtime_ns) {
        describe(cpu, task);
        charge_task(cpu, task, now_ns);
        start_clock(cpu, task, now_ns);
    }
    return 0;
}

SEC("raw_tp")
int on_softirq_entry(const struct bpf_raw_tracepoint_args *context)
{
    TracedCpu *cpu = this_cpu();
    if (!cpu)
        return 0;
    cpu->softirq = context->args[0];
    cpu->hard_before_soft_ns = cpu->hard_ns;
    cpu->soft_since_ns = bpf_ktime_get_ns();
    return 0;
}

SEC("raw_tp")
int on_softirq_exit(const void *context __attribute__((unused)))
{
    TracedCpu *cpu = this_cpu();
    if (cpu && cpu->soft_since_ns)
        end_softirq(cpu, bpf_ktime_get_ns());
    return 0;
}
