#include "common/sys/topology.h"

#include "common/file.h"

#include <glob.h>
#include <string.h>

static int32_t read_id(const char *directory, const char *name)
{
    char value[16];
    file_read_value(directory, name, value, sizeof value);
    return *value ? (int32_t)strtol(value, NULL, 10) : -1;
}

Place topology_of(uint32_t cpu)
{
    AUTO_FREE char *directory = text_format("/sys/devices/system/cpu/cpu%u", cpu);
    AUTO_FREE char *pattern = text_format("%s/node[0-9]*", directory);
    Place place = {read_id(directory, "topology/core_id"),
                   read_id(directory, "topology/physical_package_id"), -1};
    CLEANUP(globfree) glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        place.node =
            (int32_t)strtol(found.gl_pathv[0] + strlen(directory) + strlen("/node"), NULL, 10);
    return place;
}
