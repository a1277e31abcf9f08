#include "reporter/kernelstat.h"

#include "common/cgroup.h"
#include "common/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>

static KernelFile closed_file(void)
{
    enum { FIRST_CAPACITY = 4096 };
    return (KernelFile){-1, must(calloc(1, FIRST_CAPACITY)), FIRST_CAPACITY};
}

static bool open_file(KernelFile *file, const char *path)
{
    file->fd = open(path, O_RDONLY | O_CLOEXEC);
    return file->fd >= 0;
}

static bool read_file(KernelFile *file)
{
    for (size_t size = 0; file->fd >= 0;) {
        ssize_t length = pread(file->fd, file->text + size, file->capacity - 1 - size, (off_t)size);
        if (length < 0)
            return false;
        size += (size_t)length;
        file->text[size] = '\0';
        if (size == file->capacity - 1) {
            file->capacity *= 2;
            file->text = must(realloc(file->text, file->capacity));
        } else if (length == 0 || !file->in_pieces) {
            break;
        }
    }
    return true;
}

static bool idle_is_sampled(void)
{
    struct utsname system;
    uname(&system);
    char parameters[4096];
    file_read_value("/proc", "cmdline", parameters, sizeof parameters);
    return strverscmp(system.release, "7.2") >= 0 || strstr(parameters, "nohz=off");
}

static IdleSource open_run_times(KernelFile *file)
{
    /* On a nohz_full CPU, cpuacct can be a second behind. */
    char tickless[8];
    file_read_value("/sys/devices/system/cpu", "nohz_full", tickless, sizeof tickless);
    AUTO_FREE char *path = *tickless >= '0' && *tickless <= '9' ? NULL : cgroup_run_times_path();
    if (path && open_file(file, path))
        return IDLE_FROM_RUN_TIME;
    if (!idle_is_sampled())
        return IDLE_MEASURED;
    file->in_pieces = true;
    return open_file(file, "/proc/schedstat") ? IDLE_FROM_SWITCHES : IDLE_SAMPLED;
}

bool kernelstat_open(KernelStat *kernel, Error *error)
{
    *kernel = (KernelStat){.stat = closed_file(), .run_times = closed_file()};
    kernel->idle_source = open_run_times(&kernel->run_times);
    return open_file(&kernel->stat, "/proc/stat") || fail_errno(error, "cannot open /proc/stat");
}

void kernelstat_close(KernelStat *kernel)
{
    close_descriptor(&kernel->stat.fd);
    close_descriptor(&kernel->run_times.fd);
    free(kernel->stat.text);
    free(kernel->run_times.text);
}

bool kernelstat_read(KernelStat *kernel, KernelCursor *cursor, Error *error)
{
    if (!read_file(&kernel->stat) || !read_file(&kernel->run_times))
        return fail_errno(error, "cannot read the kernel's CPU times");
    *cursor = (KernelCursor){kernel->stat.text, kernel->run_times.text, 0, kernel->idle_source};
    return true;
}

/* Several times faster than strtoull, which would take most of a reading's time at 1,024 CPUs. */
static uint64_t read_digits(const char **at)
{
    uint64_t value = 0;
    const char *digit = *at;
    for (; *digit >= '0' && *digit <= '9'; digit++)
        value = value * 10 + (uint64_t)(*digit - '0');
    while (*digit == ' ')
        digit++;
    *at = digit;
    return value;
}

static KernelCpu parse_fields(const char *at)
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, FIELDS };
    static const KernelTime belongs_to[FIELDS] = {KERNEL_BUSY, KERNEL_NICE, KERNEL_BUSY,
                                                  KERNEL_IDLE, KERNEL_IDLE, KERNEL_IRQ,
                                                  KERNEL_IRQ,  KERNEL_STEAL};
    KernelCpu times = {.listed = true};
    for (int field = 0; field < FIELDS; field++) {
        uint64_t steps = read_digits(&at);
        /* The mask keeps even absurd counts from overflowing; it wraps after 87 years. */
        times.ns[belongs_to[field]] += (int64_t)(steps & 0x3fffffffff) * KERNEL_STEP_NS;
        /* Handlers run with interrupts off, so tick sampling alone never fills this field. */
        times.irq_accounted |= field == IRQ && steps > 0;
    }
    return times;
}

/* Returns what follows the CPU's name on its line, or NULL if it has none. */
static const char *find_line(const char **cursor, uint32_t cpu)
{
    while (**cursor) {
        bool of_a_cpu = strncmp(*cursor, "cpu", 3) == 0 && (*cursor)[3] != ' ';
        const char *at = *cursor + (of_a_cpu ? 3 : 0);
        uint64_t id = read_digits(&at);
        if (of_a_cpu && id > cpu)
            break;
        const char *end = strchrnul(at, '\n');
        *cursor = *end ? end + 1 : end;
        if (of_a_cpu && id == cpu)
            return at;
    }
    return NULL;
}

static void parse_schedstat(const char *at, KernelCpu *times)
{
    enum { RAN = 6, WAITED, TURNS, FIELDS };
    uint64_t fields[FIELDS] = {0};
    for (int field = 0; at && field < FIELDS; field++)
        fields[field] = read_digits(&at);
    times->ns[KERNEL_RAN] = (int64_t)(fields[RAN] & INT64_MAX);
    times->turns = fields[TURNS];
}

KernelCpu kernelstat_parse(KernelCursor *cursor, uint32_t cpu)
{
    const char *fields = find_line(&cursor->stat, cpu);
    if (!fields)
        return (KernelCpu){0};
    KernelCpu times = parse_fields(fields);
    times.idle_source = cursor->idle_source;
    if (cursor->idle_source == IDLE_FROM_SWITCHES)
        parse_schedstat(find_line(&cursor->run_times, cpu), &times);
    else
        for (; cursor->run_times_cpu <= cpu; cursor->run_times_cpu++)
            times.ns[KERNEL_RAN] = (int64_t)(read_digits(&cursor->run_times) & INT64_MAX);
    return times;
}
