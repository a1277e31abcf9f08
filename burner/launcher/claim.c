#include "burner/launcher/claim.h"

#include "burner/launcher/remains.h"
#include "common/file.h"
#include "common/filename.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

void claim_release(const Segment *segment)
{
    AUTO_FREE char *path = segment_path(segment->name);
    struct stat named;
    struct stat ours;
    if (stat(path, &named) == 0 && fstat(segment->fd, &ours) == 0 && file_same_inode(&named, &ours))
        unlink(path);
}

static bool clear_remains(const char *name, Error *error)
{
    CLEANUP(segment_close) Segment old = SEGMENT_CLOSED;
    Error ignored;
    bool opened = segment_open(&old, name);
    if (opened ? segment_launcher(&old) >= 0 : errno == ENOENT)
        return true;
    /* Another user's segment could name any cgroup. */
    if (opened && old.owner == geteuid() && segment_map(&old, &ignored) && old.data->owns_cgroup)
        remains_remove_cgroup(old.data->cgroup);
    AUTO_FREE char *path = segment_path(name);
    return unlink(path) == 0 || errno == ENOENT ||
           fail(error, "cannot remove the stale %s (%s); choose another name with -N", path,
                strerror(errno));
}

bool claim_clear_remains(const char *name, Error *error)
{
    AUTO_CLOSE int lock = file_lock_directory(SEGMENT_DIRECTORY, error);
    return lock >= 0 && clear_remains(name, error);
}

static bool check_rival(const char *rival_name, const char *name, const CpuSet *cpus, Error *error)
{
    CLEANUP(segment_close) Segment rival = SEGMENT_CLOSED;
    pid_t pid = segment_open(&rival, rival_name) ? segment_launcher(&rival) : -1;
    if (pid < 0) {
        /* Only what is plainly a dead set of ours: people keep other files here too. */
        Error ignored;
        if (rival.fd >= 0 && rival.owner == geteuid() && segment_map(&rival, &ignored)) {
            segment_close(&rival);
            clear_remains(rival_name, &ignored);
        }
        return true;
    }
    AUTO_FREE char *advice = segment_trusted(&rival)
                                 ? text_format("read it with 'dtop -N %s', or stop it", rival_name)
                                 : segment_advice(&rival);
    if (strcmp(rival_name, name) == 0)
        return fail(error, "set '%s' is already running (pid %d); %s", name, pid, advice);
    if (!segment_map(&rival, error))
        return fail_within(error, "cannot tell which CPUs set '%s' (pid %d) burns", rival_name,
                           pid);
    for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++)
        if (cpus_has(cpus, cpu) && cpus_has(&rival.cpus, cpu))
            return fail(error, "CPU %u already has a burner, from set '%s' (pid %d); %s", cpu,
                        rival_name, pid, advice);
    return true;
}

/* Marking before looking means that of two sets which race, at least one sees the other. */
static bool check_unseen(const CpuLocks *locks, const CpuSet *cpus, Error *error)
{
    cpulock_set(locks, CPU_CLAIMED, cpus, true);
    for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++)
        if (cpus_has(cpus, cpu) && cpulock_held(locks, CPU_CLAIMED, cpu, cpu))
            return fail(error,
                        "CPU %u already has a burner, from a set in another container; "
                        "stop that, share /dev/shm with it, or choose other CPUs with -P",
                        cpu);
    return true;
}

bool claim_segment(Segment *segment, CpuLocks *locks, const char *name, const CpuSet *cpus,
                   const char *burn_loop, Error *error)
{
    /* Launches of every name and user take turns, on a lock that leaves no file behind. */
    AUTO_CLOSE int lock = file_lock_directory(SEGMENT_DIRECTORY, error);
    if (lock < 0)
        return false;
    static const char stem[] = SEGMENT_DIRECTORY "/" SEGMENT_PREFIX;
    CLEANUP(globfree) glob_t found = {0};
    glob(SEGMENT_DIRECTORY "/" SEGMENT_PREFIX "*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!check_rival(found.gl_pathv[i] + strlen(stem), name, cpus, error))
            return false;
    if (check_unseen(locks, cpus, error) && clear_remains(name, error) &&
        segment_create(segment, name, cpus, burn_loop, error))
        return true;
    cpulock_close(locks); /* before the next launch has its turn */
    return false;
}
