#include "common/segment/segment.h"

#include "common/segment/mapping.h"
#include "common/wait.h"

#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

bool segment_name_valid(const char *name, Error *error)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                 "0123456789_.-");
    if (length == 0 || length > SET_NAME_LIMIT || name[length])
        return fail(error, "'%.200s' is not a name: use 1 to %d letters, digits, '_', '.' or '-'",
                    name, SET_NAME_LIMIT);
    return true;
}

char *segment_path(const char *name)
{
    return text_format(SEGMENT_DIRECTORY "/" SEGMENT_PREFIX "%s", name);
}

const char *yielding_name(uint32_t yielding)
{
    static const char *const names[YIELD_COUNT] = {
        [YIELD_BACKOFF] = "backing off",           [YIELD_AUTOGROUP] = "autogroup at nice 19",
        [YIELD_GIVEN_CGROUP] = "given cgroup",     [YIELD_IDLE_CGROUP] = "idle cgroup",
        [YIELD_IDLE_SLICE] = "idle systemd slice", [YIELD_LIGHT_CGROUP] = "cgroup of least weight",
    };
    return yielding < YIELD_COUNT ? names[yielding] : "unknown";
}

char *segment_cgroup(const Segment *segment)
{
    return must(strndup(segment->data->cgroup, sizeof segment->data->cgroup));
}

bool segment_check(const SegmentData *data, size_t size, CpuSet *cpus, Error *error)
{
    if (atomic_load_explicit(&data->magic, memory_order_acquire) != SEGMENT_MAGIC)
        return fail(error, "corrupt, or not a dtop segment");
    if (data->version != SEGMENT_VERSION)
        return fail(error,
                    "segment version %u, but this dtop reads version %d; end its set with "
                    "'dtop-launch --stop'",
                    data->version, SEGMENT_VERSION);
    uint32_t slot_count = data->slot_count;
    if (slot_count == 0 || slot_count > CPU_LIMIT || size > segment_size(slot_count))
        return fail(error, "corrupt: it claims %u slots", slot_count);
    if (size < segment_size(slot_count))
        return fail(error, "truncated");
    if (!memchr(data->cgroup, 0, sizeof data->cgroup) ||
        !memchr(data->burn_loop, 0, sizeof data->burn_loop))
        return fail(error, "corrupt: text without an end");
    *cpus = (CpuSet){0};
    for (uint32_t i = 0, least = 0; i < slot_count; i++) {
        uint32_t cpu = data->slots[i].cpu;
        if (cpu < least || cpu >= CPU_LIMIT)
            return fail(error, "corrupt: slot %u claims CPU %u", i, cpu);
        cpus_add(cpus, cpu);
        least = cpu + 1;
    }
    return true;
}

static bool map(Segment *segment, int protection)
{
    segment->data = mapping_open(segment->fd, segment->size, protection);
    return segment->data;
}

static bool open_named(Segment *segment, const char *name, int flags)
{
    *segment = SEGMENT_CLOSED;
    snprintf(segment->name, sizeof segment->name, "%s", name);
    AUTO_FREE char *shm_name = text_format("/" SEGMENT_PREFIX "%s", name);
    /* O_NONBLOCK: the name might belong to a FIFO. */
    segment->fd = shm_open(shm_name, flags | O_NONBLOCK, 0644);
    struct stat status;
    if (segment->fd < 0 || fstat(segment->fd, &status) != 0)
        return false;
    segment->owner = status.st_uid;
    return true;
}

bool segment_create(Segment *segment, const char *name, const CpuSet *cpus, const char *burn_loop,
                    Error *error)
{
    AUTO_FREE char *path = segment_path(name);
    if (!open_named(segment, name, O_RDWR | O_CREAT | O_EXCL))
        return fail_errno(error, "cannot create %s", path);
    segment->cpus = *cpus;
    segment->slot_count = cpus_count(cpus);
    segment->size = segment_size(segment->slot_count);
    /* fchmod, because other users may read whatever the umask. */
    if (!segment_lock(segment, LOCK_LAUNCHER, F_WRLCK) || fchmod(segment->fd, 0644) != 0 ||
        fallocate(segment->fd, 0, 0, (off_t)segment->size) != 0 ||
        !map(segment, PROT_READ | PROT_WRITE)) {
        error_set(error, errno, "cannot create %s", path);
        unlink(path);
        return false;
    }
    SegmentData *data = segment->data;
    data->version = SEGMENT_VERSION;
    data->slot_count = segment->slot_count;
    snprintf(data->burn_loop, sizeof data->burn_loop, "%s", burn_loop);
    for (uint32_t cpu = 0, i = 0; cpu < CPU_LIMIT; cpu++)
        if (cpus_has(cpus, cpu))
            data->slots[i++].cpu = cpu;
    atomic_store_explicit(&data->magic, SEGMENT_MAGIC, memory_order_release);
    return true;
}

bool segment_open(Segment *segment, const char *name)
{
    return open_named(segment, name, O_RDONLY);
}

char *segment_advice(const Segment *segment)
{
    const struct passwd *user = getpwuid(segment->owner);
    const char *name = user ? user->pw_name : "without a name";
    if (geteuid() == 0)
        return text_format("it belongs to user %s (%u); read it as that user, or end it with "
                           "'dtop-launch --stop -N %s'",
                           name, segment->owner, segment->name);
    return text_format("it belongs to user %s (%u), who must stop it first; a set that root starts "
                       "serves everyone",
                       name, segment->owner);
}

bool segment_map(Segment *segment, Error *error)
{
    AUTO_FREE char *path = segment_path(segment->name);
    struct stat status;
    if (fstat(segment->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "%s: not a dtop segment", path);
    segment->size = (size_t)status.st_size;
    if (segment->size < sizeof(SegmentData))
        return fail(error, "%s: %s", path, segment->size ? "truncated" : "empty");
    if (!map(segment, PROT_READ))
        return fail_errno(error, "cannot map %s", path);
    if (!segment_check(segment->data, segment->size, &segment->cpus, error))
        return fail_within(error, "%s", path);
    segment->slot_count = cpus_count(&segment->cpus);
    return true;
}

bool segment_intact(const Segment *segment, Error *error)
{
    struct stat status;
    const char *damage = NULL;
    if (fstat(segment->fd, &status) != 0 || status.st_nlink == 0)
        damage = "deleted";
    else if ((size_t)status.st_size < segment->size)
        damage = "truncated";
    else if (atomic_load(&segment->data->magic) != SEGMENT_MAGIC)
        damage = "corrupted";
    return !damage || fail(error, "the segment of set '%s' was %s", segment->name, damage);
}

void segment_close(Segment *segment)
{
    if (segment->data)
        mapping_close(segment->data, segment->size);
    segment->data = NULL;
    close_descriptor(&segment->fd);
}

static struct flock lock_range(SegmentLock lock, short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
}

/* Process-owned locks: burners do not inherit them, and the kernel names the holder. */
bool segment_lock(const Segment *segment, SegmentLock lock, short type)
{
    struct flock range = lock_range(lock, type);
    return fcntl(segment->fd, F_SETLK, &range) == 0;
}

/* Who keeps us from taking the lock, or -1. */
static pid_t lock_holder(const Segment *segment, SegmentLock lock, short type)
{
    struct flock range = lock_range(lock, type);
    if (fcntl(segment->fd, F_GETLK, &range) != 0 || range.l_type == F_UNLCK)
        return -1;
    return MAX(range.l_pid, 0);
}

pid_t segment_launcher(const Segment *segment)
{
    return lock_holder(segment, LOCK_LAUNCHER, F_RDLCK);
}

bool segment_has_readers(const Segment *segment)
{
    /* An ending launcher write-locks the readers' byte, and is no reader. */
    return lock_holder(segment, LOCK_READERS, F_WRLCK) >= 0 &&
           lock_holder(segment, LOCK_READERS, F_RDLCK) < 0;
}

void segment_await_burners(const Segment *segment)
{
    if (atomic_load(&segment->data->parked))
        return;
    const Slot *slots = segment->data->slots;
    AUTO_FREE uint64_t *before = must(calloc(segment->slot_count, sizeof *before));
    for (uint32_t i = 0; i < segment->slot_count; i++)
        before[i] = counter_get(&slots[i].tally[TALLY_SOAKED_NS]);
    Wait wait = wait_up_to(20 * NS_PER_MS);
    for (uint32_t i = 0; i < segment->slot_count; i++)
        while (counter_get(&slots[i].tally[TALLY_SOAKED_NS]) == before[i] && wait_more(&wait))
            continue;
}
