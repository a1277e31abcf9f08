#include "reporter/kernelstat.h"

#include "common/cgroup.h"
#include "common/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>

static bool open_file(KernelFile *file, const char *path)
{
    *file = (KernelFile){.fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1, .capacity = 4096};
    file->text = must(calloc(1, file->capacity));
    return file->fd >= 0;
}

static bool read_file(KernelFile *file)
{
    while (file->fd >= 0) {
        ssize_t length = pread(file->fd, file->text, file->capacity - 1, 0);
        if (length < 0)
            return false;
        file->text[length] = '\0';
        if ((size_t)length < file->capacity - 1)
            break;
        file->capacity *= 2;
        file->text = must(realloc(file->text, file->capacity));
    }
    return true;
}

bool kernelstat_open(KernelStat *kernel, Error *error)
{
    /* On a nohz_full CPU, run times can be a second behind. */
    char tickless[8];
    file_read_value("/sys/devices/system/cpu", "nohz_full", tickless, sizeof tickless);
    AUTO_FREE char *path = *tickless >= '0' && *tickless <= '9' ? NULL : cgroup_run_times_path();
    struct utsname system;
    uname(&system);
    kernel->idle_source = open_file(&kernel->run_times, path)      ? IDLE_FROM_RUN_TIME
                          : strverscmp(system.release, "7.2") >= 0 ? IDLE_SAMPLED
                                                                   : IDLE_MEASURED;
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

static KernelCpu parse_line(const char **cursor, uint32_t cpu)
{
    while (strncmp(*cursor, "cpu", 3) == 0) {
        const char *at = *cursor + 3;
        bool is_sum = *at == ' ';
        uint64_t id = read_digits(&at);
        if (!is_sum && id > cpu)
            break;
        const char *end = strchrnul(at, '\n');
        *cursor = *end ? end + 1 : end;
        if (!is_sum && id == cpu)
            return parse_fields(at);
    }
    return (KernelCpu){0};
}

KernelCpu kernelstat_parse(KernelCursor *cursor, uint32_t cpu)
{
    KernelCpu times = parse_line(&cursor->stat, cpu);
    if (times.listed)
        times.idle_source = cursor->idle_source;
    for (; cursor->run_times_cpu <= cpu; cursor->run_times_cpu++)
        times.ns[KERNEL_RAN] = (int64_t)(read_digits(&cursor->run_times) & INT64_MAX);
    return times;
}
