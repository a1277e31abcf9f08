/*
 * The shared-memory segment, /dev/shm/dtop.NAME: all that a launcher and its readers share.
 *
 * Two byte-range locks on it say who is alive; the kernel drops them when their owners die.
 *   LOCK_LAUNCHER  write-locked by the launcher for its whole life
 *   LOCK_READERS   read-locked by each reader; a launcher write-locks it to turn new readers away
 * A reader that has its lock reads a byte of the file, which wakes the launcher through inotify.
 */
#pragma once

#include "common/segment/slot.h"
#include "common/sys/cpus.h"

#define SEGMENT_DIRECTORY "/dev/shm"
#define SEGMENT_PREFIX "dtop."
#define SEGMENT_MAGIC UINT64_C(0x6d656d73706f7464) /* "dtopsmem" */
enum { SEGMENT_VERSION = 4, SET_NAME_LIMIT = 64 };

typedef enum { LOCK_LAUNCHER, LOCK_READERS } SegmentLock;

/* The strongest means by which a set yields, beyond what every burner does. */
typedef enum {
    YIELD_BACKOFF,
    YIELD_AUTOGROUP,
    YIELD_GIVEN_CGROUP,
    YIELD_IDLE_CGROUP,
    YIELD_IDLE_SLICE,
    YIELD_LIGHT_CGROUP,
    YIELD_COUNT
} Yielding;

/* Why burners sleep. */
enum { PARKED_UNREAD = 1, PARKED_FOR_QUOTA = 2 };

typedef struct {
    /* Stored last, with release order: who loads it with acquire order sees the rest. */
    _Atomic uint64_t magic;
    uint32_t version;
    uint32_t slot_count;
    char burn_loop[32];               /* its version: a calibration holds for one loop only */
    _Atomic uint32_t ready;           /* every burner has been started */
    _Atomic uint32_t parked;          /* a futex: burners sleep while any PARKED_ bit is set */
    _Atomic uint32_t quota_parkings;  /* how often PARKED_FOR_QUOTA has changed */
    _Atomic uint32_t yielding;        /* a Yielding */
    _Atomic uint32_t transient;       /* the set ends when its last reader leaves */
    _Atomic int64_t retreat_until_ns; /* written by any burner: all sleep until then */
    uint32_t owns_cgroup;             /* the launcher made `cgroup`, so it is dtop's to remove */
    char cgroup[1024];                /* the burners' cgroup directory, or empty */
    Slot slots[];                     /* by rising CPU id */
} SegmentData;

/* A mapping. The data is shared with others, so only these private copies are to be trusted. */
typedef struct {
    char name[SET_NAME_LIMIT + 1];
    int fd;
    SegmentData *data;
    size_t size;
    uint32_t slot_count;
    CpuSet cpus;
    uid_t owner;
} Segment;

#define SEGMENT_CLOSED ((Segment){.fd = -1})

static inline size_t segment_size(uint32_t slot_count)
{
    return sizeof(SegmentData) + slot_count * sizeof(Slot);
}

bool segment_name_valid(const char *name, Error *error);

/* Newly allocated. */
char *segment_path(const char *name);

const char *yielding_name(uint32_t yielding);

/* Checks `size` bytes of untrusted data, and gives the CPUs that they describe. */
bool segment_check(const SegmentData *data, size_t size, CpuSet *cpus, Error *error);

/* Creates a segment, locked and mapped for writing, and publishes it with `ready` still 0. */
bool segment_create(Segment *segment, const char *name, const CpuSet *cpus, const char *burn_loop,
                    Error *error);

/* Opens the file read-only and finds its owner, whoever that is. Sets errno on failure. */
bool segment_open(Segment *segment, const char *name);

/* Its owner can make it say anything. */
static inline bool segment_trusted(const Segment *segment)
{
    return segment->owner == 0 || segment->owner == geteuid();
}

/* Who owns an untrusted set, and what to do about it. Newly allocated. */
char *segment_advice(const Segment *segment);

/* Maps an open segment read-only, and checks it. */
bool segment_map(Segment *segment, Error *error);

/* The burners' cgroup, or empty. A new copy, since the owner may change it at any time. */
char *segment_cgroup(const Segment *segment);

/* Whether the file is still there and whole. */
bool segment_intact(const Segment *segment, Error *error);

void segment_close(Segment *segment);

/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. Never waits. */
bool segment_lock(const Segment *segment, SegmentLock lock, short type);

/* The launcher's pid by the kernel's word: 0 if in another pid namespace, -1 if there is none. */
pid_t segment_launcher(const Segment *segment);

/* Whether any other process is attached as a reader. */
bool segment_has_readers(const Segment *segment);

/* Waits up to 20 ms for every burner to soak some time. One on a busy CPU may not. */
void segment_await_burners(const Segment *segment);
