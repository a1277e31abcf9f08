#include "config/settings.h"

#include "config/document.h"
#include "config/paths.h"

#include <ctype.h>
#include <string.h>

/* Keys are the long options, in either case, with '_' or '-'. */
static const Option *find_key(const char *key)
{
    AUTO_FREE char *name = must(strdup(key));
    for (char *at = name; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    return option_find(name, IN_SETTINGS);
}

/* [0, 2] as "0,2". NULL if it holds anything but integers. */
static char *join_integers(const config_setting_t *array)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    bool integers = true;
    for (unsigned i = 0; i < (unsigned)config_setting_length(array); i++) {
        const config_setting_t *item = config_setting_get_elem(array, i);
        integers &= config_setting_type(item) == CONFIG_TYPE_INT;
        fprintf(stream, "%s%d", i ? "," : "", config_setting_get_int(item));
    }
    fclose(stream);
    if (integers)
        return text;
    free(text);
    return NULL;
}

/* The value as it would be typed on the command line, or NULL if its type does not fit. */
static char *value_text(const config_setting_t *setting, OptionKind kind, const char *file)
{
    if (config_setting_type(setting) == CONFIG_TYPE_BOOL && kind == KIND_FLAG)
        return must(strdup(config_setting_get_bool(setting) ? "true" : "false"));
    if (kind == KIND_FLAG)
        return NULL;
    const char *string = config_setting_get_string(setting);
    if (string)
        return kind == KIND_PATH ? path_relative_to(file, string) : must(strdup(string));
    if (config_setting_is_number(setting) && kind != KIND_TEXT && kind != KIND_PATH &&
        kind != KIND_NAME)
        return text_format("%.15g", config_setting_get_float(setting));
    if (kind == KIND_CPUS && (config_setting_is_array(setting) || config_setting_is_list(setting)))
        return join_integers(setting);
    return NULL;
}

/* --cgroup and --no-cgroup are one choice: either, on the command line, overrides both keys. */
static bool overridden(const Options *options, const Option *option)
{
    if (strstr(option->name, "cgroup"))
        return option_given(options, "cgroup") || option_given(options, "no-cgroup");
    return options->given & option_bit(option);
}

static bool apply(Options *options, const config_setting_t *setting, const char *file, Error *error)
{
    const Option *option = find_key(config_setting_name(setting));
    if (!option)
        return fail(error, "unknown key; dtop.conf(5) lists them");
    AUTO_FREE char *value = value_text(setting, option->kind, file);
    if (!value)
        return fail(error, "wrong type: expected %s",
                    option->kind == KIND_FLAG       ? "true or false"
                    : option->kind == KIND_DURATION ? "seconds, or a string such as \"500ms\""
                                                    : "a string in double quotes");
    if (strcmp(option->name, "output") == 0 && strcasecmp(value, "markdown") == 0)
        return fail(error, "markdown is for commands alone; give them -o markdown");
    CLEANUP(options_free) Options unused = options_default(options->program);
    bool wanted = option->programs & options->program && !overridden(options, option);
    if (!option_set(wanted ? options : &unused, option, value, error))
        return false;
    return !(options->cgroup && options->no_cgroup) ||
           fail(error, "set cgroup or no_cgroup, not both");
}

bool settings_load(Options *options, Error *error)
{
    AUTO_FREE char *user_path = path_user_settings();
    const char *path = options->config;
    if (!path && user_path && access(user_path, F_OK) == 0)
        path = user_path;
    if (!path && access(SYSTEM_SETTINGS, F_OK) == 0)
        path = SYSTEM_SETTINGS;
    if (!path || strcmp(path, "/dev/null") == 0)
        return true;

    CLEANUP(document_free) Document document;
    if (!document_load(&document, path, error))
        return false;
    for (size_t i = 0; i < document.source.span_count; i++)
        words_add(&options->settings_files, document.source.spans[i].path);
    const config_setting_t *root = config_root_setting(&document.config);
    for (unsigned i = 0; i < (unsigned)config_setting_length(root); i++) {
        const config_setting_t *setting = config_setting_get_elem(root, i);
        const char *file = source_path(&document.source, config_setting_source_line(setting));
        if (!apply(options, setting, file, error))
            return document_blame(&document, setting, error);
    }
    return true;
}
