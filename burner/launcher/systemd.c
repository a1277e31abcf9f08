#include "burner/launcher/systemd.h"

#include "common/sys/cgroup.h"
#include "common/wait.h"

#include <string.h>
#include <systemd/sd-bus.h>

#define SLICE "dtop.slice"

bool systemd_is_running(void)
{
    return access("/run/systemd/system", F_OK) == 0;
}

/* The slice's CPUWeight on the bus. systemd before 252 refuses the idle one. */
enum { SLICE_EXISTS = -1, WEIGHT_IDLE = 0, WEIGHT_LEAST = 1 };

static bool start_scope(sd_bus *bus, const pid_t *pids, uint32_t count, int weight)
{
    enum { TIMEOUT_US = 3000000 };
    AUTO_FREE char *name = text_format("dtop-burners-%d.scope", pids[0]);
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *call = NULL;
    /* Once a step has failed, so do the call and all steps between. */
    sd_bus_message_new_method_call(bus, &call, "org.freedesktop.systemd1",
                                   "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager",
                                   "StartTransientUnit");
    sd_bus_message_append(call, "ss", name, "fail");
    sd_bus_message_open_container(call, 'a', "(sv)");
    sd_bus_message_append(call, "(sv)(sv)(sv)", "Slice", "s", SLICE, "CollectMode", "s",
                          "inactive-or-failed", "TasksMax", "t", UINT64_MAX);
    sd_bus_message_open_container(call, 'r', "sv");
    sd_bus_message_append(call, "s", "PIDs");
    sd_bus_message_open_container(call, 'v', "au");
    sd_bus_message_append_array(call, 'u', pids, count * sizeof *pids);
    for (int level = 0; level < 3; level++)
        sd_bus_message_close_container(call);
    sd_bus_message_append(call, "a(sa(sv))", weight != SLICE_EXISTS, SLICE, 2, "CPUWeight", "t",
                          (uint64_t)weight, "StopWhenUnneeded", "b", 1);
    return sd_bus_call(bus, call, TIMEOUT_US, NULL, NULL) >= 0;
}

static bool in_slice(pid_t pid)
{
    Cgroup group;
    return cgroup_of(pid, &group) && strstr(group.directory, "/" SLICE "/");
}

bool systemd_adopt(const pid_t *pids, uint32_t count)
{
    CLEANUP(sd_bus_flush_close_unrefp) sd_bus *bus = NULL;
    /* Defining the slice fails if it exists, from another set or from the package's unit file. */
    if (sd_bus_open_system(&bus) < 0 || !(start_scope(bus, pids, count, WEIGHT_IDLE) ||
                                          start_scope(bus, pids, count, WEIGHT_LEAST) ||
                                          start_scope(bus, pids, count, SLICE_EXISTS)))
        return false;
    /* The call only queues a job. */
    for (Wait wait = wait_up_to(NS_PER_S); !in_slice(pids[count - 1]);)
        if (!wait_more(&wait))
            return false;
    return true;
}
