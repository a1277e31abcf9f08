#include "common/segment/attach.h"

#include "common/wait.h"

#include <fcntl.h>

/* For a launcher to act, on a busy machine with thousands of CPUs. */
#define PATIENCE_NS (5 * NS_PER_S)
/* For it to fill in a segment that it has just created. */
#define PUBLISH_NS (100 * NS_PER_MS)

static SetState no_burners(const char *name, const char *detail, Error *error)
{
    error_set(error, 0,
              "no burners are running in set '%s'%s; start them with 'dtop-launch', or use 'dtop'",
              name, detail);
    return SET_ABSENT;
}

static SetState find_once(Segment *segment, const char *name, Error *error)
{
    AUTO_FREE char *path = segment_path(name);
    if (!segment_open(segment, name)) {
        if (errno == ENOENT)
            return no_burners(name, "", error);
        error_set(error, errno, "cannot open %s", path);
        return SET_UNUSABLE;
    }
    if (!segment_trusted(segment)) {
        AUTO_FREE char *advice = segment_advice(segment);
        error_set(error, 0, "set '%s' is owned by neither root nor you, so it is not trusted: %s",
                  name, advice);
        return segment_launcher(segment) < 0 ? SET_ABSENT : SET_UNUSABLE;
    }
    bool sound = segment_map(segment, error);
    if (segment_launcher(segment) < 0)
        return sound ? no_burners(name, " (its launcher died)", error) : SET_ABSENT;
    return sound ? SET_RUNNING : SET_UNUSABLE;
}

SetState set_find(Segment *segment, const char *name, Error *error)
{
    for (Wait wait = wait_up_to(PATIENCE_NS);;) {
        SetState state = find_once(segment, name, error);
        if (state == SET_RUNNING && atomic_load(&segment->data->ready))
            return state;
        /* A segment that has just been created is empty for a moment. */
        bool unpublished = state != SET_RUNNING && segment->fd >= 0 &&
                           wait_so_far_ns(&wait) < PUBLISH_NS &&
                           (!segment->data || atomic_load(&segment->data->magic) == 0);
        segment_close(segment);
        if (state != SET_RUNNING && !unpublished)
            return state;
        if (!wait_more(&wait)) {
            error_set(error, 0,
                      "set '%s' has not finished starting; try again, or end it with 'dtop-launch "
                      "--stop'",
                      name);
            return SET_UNUSABLE;
        }
    }
}

bool set_runs(const char *name)
{
    CLEANUP(segment_close) Segment segment = SEGMENT_CLOSED;
    return segment_open(&segment, name) && segment_launcher(&segment) >= 0;
}

static bool ring_launcher(const Segment *segment)
{
    char byte = 0;
    return pread(segment->fd, &byte, 1, 0) == 1;
}

SetState set_attach(Segment *segment, const char *name, Error *error)
{
    SetState state = set_find(segment, name, error);
    if (state != SET_RUNNING)
        return state;
    if (!segment_lock(segment, LOCK_READERS, F_RDLCK) || !ring_launcher(segment)) {
        set_await_end(segment);
        segment_close(segment);
        return no_burners(name, " (it has just ended)", error);
    }
    for (Wait wait = wait_up_to(PATIENCE_NS);
         atomic_load(&segment->data->parked) & PARKED_UNREAD;) {
        if (!wait_more(&wait)) {
            error_set(
                error, 0,
                "the launcher of set '%s' does not wake its burners; it may be stopped or frozen",
                name);
            segment_close(segment);
            return SET_UNUSABLE;
        }
    }
    segment_await_burners(segment);
    return SET_RUNNING;
}

void set_detach(Segment *segment)
{
    if (segment->data && atomic_load(&segment->data->transient)) {
        segment_lock(segment, LOCK_READERS, F_UNLCK);
        ring_launcher(segment);
        Wait wait = wait_up_to(PATIENCE_NS);
        while (segment_launcher(segment) >= 0 && !segment_has_readers(segment) && wait_more(&wait))
            continue;
    }
    segment_close(segment);
}

bool set_await_end(const Segment *segment)
{
    for (Wait wait = wait_up_to(PATIENCE_NS); segment_launcher(segment) >= 0;)
        if (!wait_more(&wait))
            return false;
    return true;
}
