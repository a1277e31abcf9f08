// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Sums, in the kernel, the time of each task, interrupt and softirq on the watched CPUs.
 *
 * A task's time is the gain of its own CPU clock, less the handlers that hit it. It is added when
 * the task leaves the CPU, and after each interrupt that has moved that clock on.
 */
#include "reporter/who/describe.bpf.h"
#include "reporter/who/episodes.bpf.h"

char licence[] SEC("license") = "Dual MIT/GPL";

/* In a guest a tick takes up to 30 us. In a longer one, other timers fell due. */
enum { LONGEST_TICK_NS = 50000 };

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

static __always_inline TracedCpu *this_cpu(void)
{
    __u32 id = bpf_get_smp_processor_id();
    TracedCpu *cpu = bpf_map_lookup_elem(&cpus, &id);
    return cpu && cpu->watched ? cpu : NULL;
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

SEC("tp_btf/sched_switch")
int on_switch(const __u64 *arguments)
{
    const struct task_struct *const *tasks = (const void *)arguments;
    TracedCpu *cpu = this_cpu();
    if (!cpu)
        return 0;
    __u64 now_ns = bpf_ktime_get_ns();
    /* PREEMPT_RT preempts softirqs. The rest of this one is its thread's. */
    if (cpu->soft_since_ns)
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
