#include "reporter/source/kernelstat.h"

#include "common/file.h"
#include "common/sys/cgroup.h"
#include "common/sys/cpus.h"

#include <string.h>
#include <sys/utsname.h>

static bool idle_is_sampled(void)
{
    struct utsname system;
    uname(&system);
    char cmdline[4096];
    file_read_value("/proc", "cmdline", cmdline, sizeof cmdline);
    return strverscmp(system.release, "7.2") >= 0 || cmdline_disables_nohz(cmdline);
}

static IdleSource open_run_times(KernelFile *file, bool unticked)
{
    /* On a nohz_full CPU, cpuacct can be a second behind. */
    CpuSet tickless = cpus_listed("nohz_full");
    AUTO_FREE char *path = cpus_count(&tickless) ? NULL : cgroup_run_times_path();
    *file = kernel_file_open(path);
    if (file->fd >= 0)
        return IDLE_FROM_RUN_TIME;
    if (!unticked && !idle_is_sampled())
        return IDLE_MEASURED;
    kernel_file_close(file);
    *file = kernel_file_open("/proc/schedstat");
    file->in_pieces = true;
    return file->fd >= 0 ? IDLE_FROM_SWITCHES : IDLE_SAMPLED;
}

bool kernelstat_open(KernelStat *kernel, Error *error)
{
    kernel->unticked = kernel_file_is_made_up(PROCSTAT_PATH);
    kernel->idle_source = open_run_times(&kernel->run_times, kernel->unticked);
    kernel->stat = kernel_file_open_genuine(PROCSTAT_PATH);
    return kernel->stat.fd >= 0 || kernel->unticked ||
           fail_errno(error, "cannot open " PROCSTAT_PATH);
}

void kernelstat_close(KernelStat *kernel)
{
    kernel_file_close(&kernel->stat);
    kernel_file_close(&kernel->run_times);
}

bool kernelstat_read(KernelStat *kernel, bool all, Error *error)
{
    return ((!all || kernel_file_read(&kernel->stat)) && kernel_file_read(&kernel->run_times)) ||
           fail_errno(error, "cannot read the kernel's CPU times");
}

KernelCursor kernelstat_cursor(const KernelStat *kernel)
{
    return (KernelCursor){kernel->stat.text, kernel->run_times.text, 0, kernel->idle_source,
                          kernel->unticked};
}

CpuTimes kernelstat_parse(KernelCursor *cursor, uint32_t cpu)
{
    CpuTimes times = procstat_parse(&cursor->stat, cpu);
    times.listed |= cursor->unticked;
    if (cursor->idle_source == IDLE_FROM_SWITCHES)
        schedstat_parse(&cursor->run_times, cpu, &times);
    for (; cursor->idle_source == IDLE_FROM_RUN_TIME && cursor->run_times_cpu <= cpu;
         cursor->run_times_cpu++)
        times.ns[KERNEL_RAN] = cpuacct_parse_next(&cursor->run_times);
    return times;
}
