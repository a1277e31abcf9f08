#include "common/sys/cpulock.h"

#include <fcntl.h>

/* Far from any byte that another program might lock there: "dtop" in ASCII. */
#define FIRST_BYTE (INT64_C(0x64746f70) << 16)

CpuLocks cpulock_open(void)
{
    return (CpuLocks){{open("/proc/self/ns/user", O_RDONLY | O_CLOEXEC),
                       open("/proc/self/ns/time", O_RDONLY | O_CLOEXEC)}};
}

void cpulock_close(CpuLocks *locks)
{
    for (size_t i = 0; i < COUNT_OF(locks->fds); i++)
        close_descriptor(&locks->fds[i]);
}

static struct flock range_of(short type, CpuLockKind kind, uint32_t first, uint32_t last)
{
    return (struct flock){.l_type = type,
                          .l_start = FIRST_BYTE + (off_t)kind * CPU_LIMIT + first,
                          .l_len = last - first + 1};
}

void cpulock_set(const CpuLocks *locks, CpuLockKind kind, const CpuSet *cpus, bool on)
{
    for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++)
        for (size_t i = 0; cpus_has(cpus, cpu) && i < COUNT_OF(locks->fds); i++) {
            struct flock range = range_of(on ? F_RDLCK : F_UNLCK, kind, cpu, cpu);
            fcntl(locks->fds[i], F_SETLK, &range);
        }
}

bool cpulock_held(const CpuLocks *locks, CpuLockKind kind, uint32_t first, uint32_t last)
{
    for (size_t i = 0; i < COUNT_OF(locks->fds); i++) {
        struct flock range = range_of(F_WRLCK, kind, first, last);
        if (fcntl(locks->fds[i], F_GETLK, &range) == 0 && range.l_type != F_UNLCK)
            return true;
    }
    return false;
}
