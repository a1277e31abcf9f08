#include "burner/launcher/control.h"

#include "burner/launcher/claim.h"
#include "common/json.h"
#include "common/segment/attach.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

static const char *burner_state(const SegmentData *data, const Slot *slot)
{
    if (counter_get(&slot->generation) % 2 == 0)
        return "dead";
    if (counter_get(&slot->displacements) % 2)
        return "displaced";
    uint32_t parked = atomic_load(&data->parked);
    return parked & PARKED_FOR_QUOTA ? "withheld" : parked ? "parked" : "running";
}

static void print_json(const Segment *segment, const char *cgroup)
{
    const SegmentData *data = segment->data;
    CLEANUP(buffer_free) Buffer out = {0};
    json_raw(&out, NULL, "{");
    json_fixed(&out, "pid", segment_launcher(segment), 0);
    json_text(&out, "name", segment->name);
    json_text(&out, "cgroup", *cgroup ? cgroup : NULL);
    json_text(&out, "yielding", yielding_name(atomic_load(&data->yielding)));
    json_flag(&out, "readers", segment_has_readers(segment));
    json_raw(&out, "cpus", "[");
    for (const Slot *slot = data->slots; slot < data->slots + segment->slot_count; slot++) {
        pid_t pid = atomic_load(&slot->pid);
        json_raw(&out, NULL, "{");
        json_fixed(&out, "cpu", slot->cpu, 0);
        json_fixed(&out, "pid", pid ? pid : __builtin_nan(""), 0);
        json_text(&out, "state", burner_state(data, slot));
        buffer_text(&out, "}");
    }
    buffer_text(&out, "]");
    json_end_line(&out);
    fwrite(out.data, 1, out.size, stdout);
}

static void print_text(const Segment *segment, char *cgroup)
{
    const SegmentData *data = segment->data;
    uint32_t yielding = atomic_load(&data->yielding);
    text_make_printable(cgroup);
    printf("set:       %s\n", segment->name);
    printf("launcher:  pid %d\n", segment_launcher(segment));
    printf("yielding:  %s, nice 19, SCHED_IDLE%s\n", yielding_name(yielding),
           yielding == YIELD_BACKOFF ? "" : ", backing off");
    printf("cgroup:    %s\n", *cgroup ? cgroup : "none");
    printf("readers:   %s\n", segment_has_readers(segment) ? "attached" : "none");
    printf("%5s %8s  %s\n", "CPU", "PID", "STATE");
    for (const Slot *slot = data->slots; slot < data->slots + segment->slot_count; slot++)
        printf("%5u %8d  %s\n", slot->cpu, atomic_load(&slot->pid), burner_state(data, slot));
}

bool control_status(const Options *options, Error *error)
{
    CLEANUP(segment_close) Segment segment = SEGMENT_CLOSED;
    if (set_find(&segment, options->name, error) != SET_RUNNING)
        return false;
    AUTO_FREE char *cgroup = segment_cgroup(&segment);
    if (options->output == OUTPUT_JSON)
        print_json(&segment, cgroup);
    else
        print_text(&segment, cgroup);
    return finish_stdout(error);
}

/* Needs nothing from the segment's contents, so it works on a corrupt one or another version's. */
bool control_stop(const Options *options, Error *error)
{
    CLEANUP(segment_close) Segment segment = SEGMENT_CLOSED;
    const char *name = options->name;
    pid_t pid = segment_open(&segment, name) ? segment_launcher(&segment) : -1;
    if (pid < 0)
        return claim_clear_remains(name, error) &&
               fail(error, "no burners are running in set '%s'", name);
    if (pid == 0)
        return fail(error, "set '%s' runs in another pid namespace; stop it there", name);

    /* If the pid still holds the lock once we have a handle on it, the handle is the launcher. */
    AUTO_CLOSE int handle = (int)syscall(SYS_pidfd_open, pid, 0);
    if (segment_launcher(&segment) == pid &&
        (handle < 0 || syscall(SYS_pidfd_send_signal, handle, SIGTERM, NULL, 0) != 0))
        return fail_errno(error, "cannot stop set '%s' (pid %d)", name, pid);
    syscall(SYS_pidfd_send_signal, handle, SIGCONT, NULL, 0);
    return set_await_end(&segment) ||
           fail(error, "set '%s' (pid %d) was told to stop but has not; is it frozen?", name, pid);
}
