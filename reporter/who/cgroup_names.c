#include "reporter/who/cgroup_names.h"

#include "common/sys/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

void cgroup_names_open(CgroupNames *names)
{
    Cgroup own;
    bool found = cgroup_of(getpid(), &own);
    names->version = found ? own.version : 0;
    names->mount_fd = found ? open(own.mount, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    names->mount_length = found ? strlen(own.mount) : 0;
}

void cgroup_names_close(CgroupNames *names)
{
    close_descriptor(&names->mount_fd);
}

/* A cgroup's id is its file handle. */
static bool find_path(const CgroupNames *names, uint64_t id, char *path, size_t size)
{
    enum { FILEID_KERNFS = 0xfe };
    AUTO_FREE struct file_handle *handle = must(malloc(sizeof *handle + sizeof id));
    *handle = (struct file_handle){sizeof id, FILEID_KERNFS};
    memcpy(handle->f_handle, &id, sizeof id);
    AUTO_CLOSE int fd = open_by_handle_at(names->mount_fd, handle, O_PATH | O_CLOEXEC);
    AUTO_FREE char *link = text_format("/proc/self/fd/%d", fd);
    return fd >= 0 && readlink(link, path, size - 1) >= (ssize_t)names->mount_length;
}

const char *name_of_cgroup(CgroupNames *names, uint64_t id)
{
    char *name = names->kept[id % CGROUP_NAMES_KEPT].name;
    if (names->kept[id % CGROUP_NAMES_KEPT].id == id)
        return name;
    char path[PATH_MAX] = "";
    const char *below = path + names->mount_length;
    if (!find_path(names, id, path, sizeof path))
        below = errno == ESTALE ? "removed cgroups" : "unknown cgroup";
    names->kept[id % CGROUP_NAMES_KEPT].id = id;
    return strncpy(name, who_row(WHO_TASK, 0, *below ? below : "/").name, WHO_NAME_SIZE);
}
