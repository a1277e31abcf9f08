#include "reporter/kernelstat.h"

#include <fcntl.h>
#include <string.h>

bool kernelstat_open(KernelStat *stat, Error *error)
{
    *stat = (KernelStat){.fd = open("/proc/stat", O_RDONLY | O_CLOEXEC), .capacity = 4096};
    stat->text = must(malloc(stat->capacity));
    return stat->fd >= 0 || fail_errno(error, "cannot open /proc/stat");
}

void kernelstat_close(KernelStat *stat)
{
    close_descriptor(&stat->fd);
    free(stat->text);
    stat->text = NULL;
}

const char *kernelstat_read(KernelStat *stat, Error *error)
{
    for (;;) {
        ssize_t length = pread(stat->fd, stat->text, stat->capacity - 1, 0);
        if (length < 0) {
            error_set(error, errno, "cannot read /proc/stat");
            return NULL;
        }
        stat->text[length] = '\0';
        if ((size_t)length < stat->capacity - 1)
            return stat->text;
        stat->capacity *= 2;
        stat->text = must(realloc(stat->text, stat->capacity));
    }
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
                                                  KERNEL_IDLE, KERNEL_IDLE, KERNEL_BUSY,
                                                  KERNEL_BUSY, KERNEL_STEAL};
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

KernelCpu kernelstat_parse(const char **cursor, uint32_t cpu)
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
