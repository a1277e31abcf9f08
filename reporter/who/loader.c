#include "reporter/who/loader.h"

#include <sys/mman.h>

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

extern const char trace_object[];
extern const size_t trace_object_size;

static struct bpf_map *table(const Loader *loader, const char *name)
{
    return bpf_object__find_map_by_name(loader->object, name);
}

static bool attach(Loader *loader, const char *function, const char *tracepoint)
{
    const struct bpf_program *program = bpf_object__find_program_by_name(loader->object, function);
    struct bpf_link *link = tracepoint ? bpf_program__attach_raw_tracepoint(program, tracepoint)
                                       : bpf_program__attach(program);
    if (link)
        loader->links[loader->link_count++] = link;
    return link;
}

static bool attach_pair(Loader *loader, const char *stem, const char *on_entry, const char *on_exit)
{
    AUTO_FREE char *entry = text_format("%s_entry", stem);
    AUTO_FREE char *leave = text_format("%s_exit", stem);
    return attach(loader, on_exit, leave) && attach(loader, on_entry, entry);
}

static bool attach_all(Loader *loader)
{
    /* These are x86's. Elsewhere, and for those that a kernel is built without, there is none. */
    static const char *const vectors[] = {"local_timer",          "reschedule", "call_function",
                                          "call_function_single", "irq_work",   "x86_platform_ipi"};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        if (!attach_pair(loader, vectors[i], "on_vector_entry", "on_hard_exit") && errno != ENOENT)
            return false;
    return attach_pair(loader, "irq_handler", "on_device_entry", "on_hard_exit") &&
           attach_pair(loader, "softirq", "on_softirq_entry", "on_softirq_exit") &&
           attach(loader, "on_switch", NULL);
}

static void *map(const Loader *loader, const char *name, size_t size)
{
    void *data =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(table(loader, name)), 0);
    return data == MAP_FAILED ? NULL : data;
}

static bool load(Loader *loader)
{
    if (!(loader->object = bpf_object__open_mem(trace_object, trace_object_size, NULL)))
        return false;
    bpf_map__set_max_entries(table(loader, "sums_0"), loader->sums);
    bpf_map__set_max_entries(table(loader, "sums_1"), loader->sums);
    bpf_map__set_max_entries(table(loader, "cpus"), loader->cpus);
    bpf_map__set_max_entries(table(loader, "episodes"), loader->episodes);
    if (bpf_object__load(loader->object) != 0)
        return false;
    loader->sums_fds[0] = bpf_map__fd(table(loader, "sums_0"));
    loader->sums_fds[1] = bpf_map__fd(table(loader, "sums_1"));
    loader->states = map(loader, "cpus", loader->cpus * sizeof *loader->states);
    loader->rings = map(loader, "episodes", loader->episodes * sizeof *loader->rings);
    return loader->states && loader->rings && attach_all(loader);
}

bool loader_load(Loader *loader, Error *error)
{
    if (!getenv("DTOP_BPF_LOG"))
        libbpf_set_print(NULL);
    if (access(KERNEL_BTF, F_OK) != 0)
        return fail(error, "root on a kernel with BTF");
    if (load(loader))
        return true;
    if (errno == EPERM)
        return fail(error, geteuid() ? "root" : "the right to use BPF");
    return fail(error, "a kernel that takes dtop's BPF program (DTOP_BPF_LOG=1 shows why not)");
}

void loader_close(Loader *loader)
{
    while (loader->link_count)
        bpf_link__destroy(loader->links[--loader->link_count]);
    if (loader->states)
        munmap(loader->states, loader->cpus * sizeof *loader->states);
    if (loader->rings)
        munmap(loader->rings, loader->episodes * sizeof *loader->rings);
    bpf_object__close(loader->object);
}
