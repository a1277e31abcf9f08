#include "config/paths.h"

#include "common/file.h"

#include <string.h>

static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value == '/' ? value : NULL;
}

static char *user_path(const char *variable, const char *below_home, const char *file)
{
    const char *base = absolute_variable(variable);
    const char *home = absolute_variable("HOME");
    if (base)
        return text_format("%s/dtop/%s", base, file);
    return home ? text_format("%s/%s/dtop/%s", home, below_home, file) : NULL;
}

char *path_user_settings(void)
{
    return user_path("XDG_CONFIG_HOME", ".config", "dtop.conf");
}

char *path_user_calibration(void)
{
    return user_path("XDG_STATE_HOME", ".local/state", "calibration.cfg");
}

char *path_relative_to(const char *file, const char *path)
{
    const char *home = absolute_variable("HOME");
    if (home && strncmp(path, "~/", 2) == 0)
        return text_format("%s%s", home, path + 1);
    if (*path == '/' || !*path)
        return must(strdup(path));
    AUTO_FREE char *directory = file_directory(file);
    return text_format("%s/%s", directory, path);
}
