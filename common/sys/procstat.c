#include "common/sys/procstat.h"

#include <ctype.h>
#include <string.h>

enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, STAT_FIELDS };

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

/* Handlers run with interrupts off, so tick sampling alone never fills their field. */
bool procstat_accounts_irq(const char *text)
{
    const char *at = text + strspn(text, "cpu ");
    for (int field = 0; field < IRQ; field++)
        read_digits(&at);
    return read_digits(&at) > 0;
}

static CpuTimes parse_fields(const char *at)
{
    static const KernelTime belongs_to[STAT_FIELDS] = {KERNEL_BUSY, KERNEL_NICE, KERNEL_BUSY,
                                                       KERNEL_IDLE, KERNEL_IDLE, KERNEL_IRQ,
                                                       KERNEL_IRQ,  KERNEL_STEAL};
    CpuTimes times = {.listed = at};
    /* The mask keeps even absurd counts from overflowing; it wraps after 21 years. */
    for (int field = 0; at && field < STAT_FIELDS; field++)
        times.ns[belongs_to[field]] += (int64_t)(read_digits(&at) & 0xfffffffff) * KERNEL_STEP_NS;
    return times;
}

CpuTimes procstat_total(const char *text)
{
    return parse_fields(text + strspn(text, "cpu "));
}

CpuTimes procstat_parse(const char **cursor, uint32_t cpu)
{
    return parse_fields(find_line(cursor, cpu));
}

void schedstat_parse(const char **cursor, uint32_t cpu, CpuTimes *times)
{
    enum { RAN = 6, WAITED, TURNS, FIELDS };
    const char *at = find_line(cursor, cpu);
    uint64_t fields[FIELDS] = {0};
    for (int field = 0; at && field < FIELDS; field++)
        fields[field] = read_digits(&at);
    times->ns[KERNEL_RAN] = (int64_t)(fields[RAN] & INT64_MAX >> 1);
    times->turns = fields[TURNS];
}

int64_t cpuacct_parse_next(const char **cursor)
{
    return (int64_t)(read_digits(cursor) & INT64_MAX >> 1);
}

/* As the kernel's kstrtobool() reads it. The last valid word wins, and "--" ends the kernel's. */
bool cmdline_disables_nohz(const char *cmdline)
{
    AUTO_FREE char *copy = must(strdup(cmdline));
    bool off = false;
    for (char *rest = copy, *word; (word = strsep(&rest, " \t\n")) && strcmp(word, "--") != 0;) {
        word += *word == '"';
        if (strncmp(word, "nohz=", strlen("nohz=")) != 0)
            continue;
        const char *value = word + strlen("nohz=");
        value += *value == '"';
        bool on_or_off = tolower((unsigned char)*value) == 'o';
        int letter = tolower((unsigned char)value[on_or_off]);
        if (letter && strchr(on_or_off ? "nf" : "0nf1yt", letter))
            off = on_or_off ? letter == 'f' : strchr("0nf", letter) != NULL;
    }
    return off;
}
