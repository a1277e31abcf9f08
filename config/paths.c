#include "config/paths.h"

#include "common/filename.h"
#include "common/segment/segment.h"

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

bool path_check_writable(const Options *options, const char *option, const char *path, Error *error)
{
    AUTO_FREE char *user_settings = path_user_settings();
    AUTO_FREE char *user_calibration = path_user_calibration();
    AUTO_FREE char *segment = segment_path(options->name);
    const char *const kept[][2] = {
        {options->calibration, "calibration"}, {user_calibration, "calibration"},
        {SYSTEM_CALIBRATION, "calibration"},   {user_settings, "settings"},
        {SYSTEM_SETTINGS, "settings"},         {segment, "shared memory"},
    };
    const char *role = NULL;
    for (size_t i = 0; path && i < COUNT_OF(kept); i++)
        if (kept[i][0] && file_same(path, kept[i][0]))
            role = kept[i][1];
    for (char **file = options->settings_files.all; path && file && *file; file++)
        if (file_same(path, *file))
            role = "settings";
    return !role ||
           fail(error, "--%s %s: that is dtop's %s file; name another", option, path, role);
}
