#include "reporter/who/tracer.h"

#include "common/clock.h"
#include "common/file.h"
#include "common/sys/kernel_file.h"
#include "reporter/who/cgroup_names.h"
#include "reporter/who/loader.h"
#include "reporter/who/names.h"

#include <bpf/bpf.h>
#include <math.h>
#include <stdio.h>

/* Sizes of the tables and rings, which the kernel allocates whole: together a few MiB. */
enum {
    LEAST_SUMS = 8192,
    SUMS_FOR_A_CPU = 32,
    SUMS_A_CALL = 256,
    ALL_EPISODES = 8192,
    LEAST_EPISODES = 32,
    MOST_EPISODES = 1024,
};

/* A short-lived process stays under its name though it straddles the start of an interval. */
#define SHORT_LIFE_NS (100 * NS_PER_MS)
/* The inode of the machine's own pid namespace. */
#define FIRST_PID_NAMESPACE 0xeffffffc

/* What has been collected of a CPU's running totals. */
typedef struct {
    int64_t overflow_ns;
    uint64_t episodes;
    uint64_t turn_since_ns; /* the turn that was going on, and what was taken of it */
    int64_t turn_ns;
} Collected;

struct Tracer {
    Loader loader;
    Collected *collected;
    CgroupNames cgroups;
    TracedSettings settings;
    uint32_t side;
    int64_t clock_offset_ns; /* of our time namespace */
};

static int64_t read_clock_offset_ns(void)
{
    char text[128];
    file_read_value("/proc/self", "timens_offsets", text, sizeof text);
    char *at = strchrnul(text, ' ');
    int64_t seconds = strtoll(at, &at, 10);
    return seconds * NS_PER_S + strtoll(at, NULL, 10);
}

static uint64_t kernel_now_ns(const Tracer *tracer)
{
    return (uint64_t)(clock_ns(CLOCK_MONOTONIC) - tracer->clock_offset_ns);
}

static TracedSettings settings_for(const Tracer *tracer, const WhoRequest *request, uint32_t cpus)
{
    struct stat namespace = {.st_ino = FIRST_PID_NAMESPACE};
    stat("/proc/self/ns/pid", &namespace);
    uint32_t episodes = request->spike_ns ? MOST_EPISODES : 1;
    while (episodes > LEAST_EPISODES && episodes * cpus > ALL_EPISODES)
        episodes /= 2;
    return (TracedSettings){
        .opened_ns = kernel_now_ns(tracer),
        .tick_ns = (uint64_t)tick_period_ns(),
        /* Entry and exit can be most of a spike. */
        .least_episode_ns = (uint64_t)request->spike_ns / 4,
        .episodes = episodes,
        .pid_namespace = namespace.st_ino == FIRST_PID_NAMESPACE ? 0 : (uint32_t) namespace.st_ino,
        .reader_pid = request->descendants ? getpid() : 0,
        .cgroups = request->cgroups ? (uint8_t)tracer->cgroups.version : 0};
}

Tracer *tracer_open(const WhoRequest *request, Error *error)
{
    uint32_t cpus = CPU_LIMIT;
    while (cpus > 1 && !cpus_has(&request->cpus, cpus - 1))
        cpus--;
    Tracer *tracer = must(calloc(1, sizeof *tracer));
    tracer->collected = must(calloc(cpus, sizeof *tracer->collected));
    tracer->clock_offset_ns = read_clock_offset_ns();
    cgroup_names_open(&tracer->cgroups);
    tracer->settings = settings_for(tracer, request, cpus);
    tracer->loader = (Loader){cpus, MAX(LEAST_SUMS, SUMS_FOR_A_CPU * cpus_count(&request->cpus)),
                              cpus * tracer->settings.episodes};
    if (!loader_load(&tracer->loader, error)) {
        tracer_close(tracer);
        return NULL;
    }

    CLEANUP(kernel_file_close) KernelFile stat = kernel_file_open_genuine(PROCSTAT_PATH);
    bool irq_accounted = kernel_file_read(&stat) && procstat_accounts_irq(stat.text);
    for (uint32_t cpu = 0; cpu < cpus; cpu++) {
        TracedCpu *state = &tracer->loader.states[cpu];
        state->settings = tracer->settings;
        state->irq_accounted = irq_accounted;
        state->young_after_ns = tracer->settings.opened_ns;
        __atomic_store_n(&state->watched, cpus_has(&request->cpus, cpu), __ATOMIC_RELEASE);
    }
    /* The program learns what a CPU is running at its next interrupt. */
    sleep_ns(tick_period_ns());
    return tracer;
}

void tracer_close(Tracer *tracer)
{
    loader_close(&tracer->loader);
    cgroup_names_close(&tracer->cgroups);
    free(tracer->collected);
    free(tracer);
}

/* Fills in the kind and the names. */
static Usage usage_named(const TracedKey *key)
{
    Usage usage = {key->cpu, key->kind == TRACED_SOFTIRQ  ? WHO_SOFTIRQ
                             : key->kind >= TRACED_DEVICE ? WHO_IRQ
                                                          : WHO_TASK};
    const char *thread = key->name.task.thread;
    const char *process = key->name.task.process;
    const char *known = key->kind == TRACED_VECTOR    ? name_of_vector(key->id)
                        : key->kind == TRACED_SOFTIRQ ? name_of_softirq(key->id)
                                                      : NULL;
    if (key->kind == TRACED_TASK) {
        snprintf(usage.name, sizeof usage.name, "%.15s", process);
        snprintf(usage.thread, sizeof usage.thread, "%.15s", thread);
    } else if (key->kind == TRACED_WORKER) {
        snprintf(usage.name, sizeof usage.name, "%.15s%s%.23s", thread, *process ? "-" : "",
                 process);
    } else if (key->kind == TRACED_DEVICE) {
        snprintf(usage.name, sizeof usage.name, "%.39s", key->name.device);
    } else if (known) {
        snprintf(usage.name, sizeof usage.name, "%s", known);
    } else {
        snprintf(usage.name, sizeof usage.name, "number %d", key->id);
    }
    return usage;
}

/* A task that began within the interval keeps its id if it was the only one, and still lives. */
static int32_t id_of(int32_t in_key, int32_t in_sum)
{
    return in_key ? in_key : in_sum > 0 && getpgid(in_sum) >= 0 ? in_sum : 0;
}

static void add_usage(Tracer *tracer, const TracedKey *key, const TracedSum *sum, Usages *usages)
{
    Usage usage = usage_named(key);
    if (usage.kind == WHO_TASK) {
        usage.pid = id_of(key->pid, sum->pid);
        usage.tid = id_of(key->id, sum->tid);
        usage.own = key->own;
    }
    if (key->cgroup)
        snprintf(usage.cgroup, sizeof usage.cgroup, "%s",
                 name_of_cgroup(&tracer->cgroups, key->cgroup));
    usage.ns = (double)sum->ns;
    usage.count = (double)sum->count;
    usage.on_burner_ns = (double)sum->on_burner_ns;
    usage.on_idle_ns = (double)sum->on_idle_ns;
    usages_add(usages, &usage);
}

/* Takes an advance on the turn that is going on; the program deducts it when the turn is over. */
static void take_advance(Tracer *tracer, uint32_t cpu, Usages *usages)
{
    volatile TracedCpu *state = &tracer->loader.states[cpu];
    Collected *collected = &tracer->collected[cpu];
    uint64_t present_ns = kernel_now_ns(tracer);
    state->young_after_ns = MAX(present_ns - SHORT_LIFE_NS, tracer->settings.opened_ns);
    state->side = tracer->side;

    uint64_t since_ns = state->since_ns;
    int64_t turn_ns = (int64_t)(present_ns - since_ns -
                                (state->hard_ns + state->soft_ns - state->handled_before_ns));
    int64_t advance_ns = turn_ns - (since_ns == collected->turn_since_ns ? collected->turn_ns : 0);
    TracedCause task = state->task;
    bool runs = state->runner == TRACED_ON_TASK && !state->soft_since_ns;
    if (runs && advance_ns > 0 && state->since_ns == since_ns) {
        state->advanced_ns += advance_ns;
        collected->turn_since_ns = since_ns;
        collected->turn_ns = turn_ns;
        add_usage(tracer, &task.key, &(TracedSum){advance_ns, .pid = task.pid, .tid = task.tid},
                  usages);
    }

    int64_t overflow_ns = state->overflow_ns - collected->overflow_ns;
    collected->overflow_ns += overflow_ns;
    if (overflow_ns)
        usages_add(usages, &(Usage){cpu, WHO_OTHER, .name = WHO_REST, .ns = (double)overflow_ns,
                                    .count = NAN});
}

void tracer_collect(Tracer *tracer, Usages *usages)
{
    int fd = tracer->loader.sums_fds[tracer->side];
    tracer->side ^= 1;
    for (uint32_t cpu = 0; cpu < tracer->loader.cpus; cpu++)
        if (tracer->loader.states[cpu].watched)
            take_advance(tracer, cpu, usages);

    static TracedKey keys[SUMS_A_CALL];
    static TracedSum sums[SUMS_A_CALL];
    uint32_t cursor = 0;
    for (int status = 0; status == 0;) {
        uint32_t count = SUMS_A_CALL;
        status = bpf_map_lookup_and_delete_batch(fd, &cursor, &cursor, keys, sums, &count, NULL);
        for (uint32_t i = 0; i < count && (status == 0 || status == -ENOENT); i++)
            add_usage(tracer, &keys[i], &sums[i], usages);
    }
}

static const TracedEpisode *episode_of(const Tracer *tracer, uint32_t cpu, uint64_t number)
{
    size_t size = tracer->settings.episodes;
    return &tracer->loader.rings[cpu * size + number % size];
}

/* A flood makes one episode of many gaps, each of which then gets its share. */
static void add_causes(const TracedEpisode *episode, int64_t start_ns, int64_t end_ns, Spike *spike)
{
    int64_t overlap_ns =
        MIN(end_ns, (int64_t)episode->end_ns) - MAX(start_ns, (int64_t)episode->start_ns);
    double share = (double)overlap_ns / (double)MAX(episode->end_ns - episode->start_ns, 1);
    int64_t rest_ns = episode->total_ns;
    for (uint64_t i = 0; share > 0 && i < MIN(episode->count, TRACED_CAUSES); i++) {
        const TracedCause *cause = &episode->causes[i];
        Usage usage = usage_named(&cause->key);
        rest_ns -= cause->ns;
        if (cause->ns > 0)
            spike_add_cause(spike, usage.kind, cause->pid, usage.name,
                            share * (double)cause->ns / NS_PER_US);
    }
    if (share > 0 && episode->count == TRACED_CAUSES && rest_ns >= NS_PER_US)
        spike_add_cause(spike, WHO_OTHER, 0, WHO_REST, share * (double)rest_ns / NS_PER_US);
}

bool tracer_explain(const Tracer *tracer, Spike *spike)
{
    int64_t start_ns = spike->start_ns - tracer->clock_offset_ns;
    int64_t end_ns = start_ns + (int64_t)(spike->length_us * NS_PER_US);
    uint64_t latest =
        __atomic_load_n(&tracer->loader.states[spike->cpu].episodes_begun, __ATOMIC_ACQUIRE);
    uint64_t first = latest;
    while (first > 0 && (int64_t)episode_of(tracer, spike->cpu, first)->start_ns > start_ns)
        if (latest - --first + 2 > tracer->settings.episodes)
            return false;
    for (uint64_t number = first; number <= latest; number++) {
        const TracedEpisode *episode = episode_of(tracer, spike->cpu, number);
        if ((int64_t)episode->start_ns >= end_ns)
            break;
        add_causes(episode, start_ns, end_ns, spike);
    }
    return true;
}

double tracer_fill(Tracer *tracer)
{
    uint64_t most = 0;
    for (uint32_t cpu = 0; cpu < tracer->loader.cpus; cpu++) {
        uint64_t gain = tracer->loader.states[cpu].episodes_begun - tracer->collected[cpu].episodes;
        tracer->collected[cpu].episodes += gain;
        most = MAX(most, gain);
    }
    return (double)most / tracer->settings.episodes;
}
