#include "config/calibration.h"

#include "config/document.h"

#include <stddef.h>
#include <string.h>

static const struct {
    const char *key;
    size_t offset, size;
} texts[] = {
#define TEXT(field)                                                                                \
    {                                                                                              \
#field, offsetof(Conditions, field), sizeof(((Conditions *)0)->field)                      \
    }
    TEXT(cpu_model),
    TEXT(burn_loop),
    TEXT(kernel),
    TEXT(date),
};

static const struct {
    const char *key;
    size_t offset;
    double least, most;
} figures[] = {
    {"score", offsetof(Baseline, score), 1, 1e9},
    {"free_pct", offsetof(Baseline, free_pct), 1, 101},
    {"irq_pct", offsetof(Baseline, irq_pct), 0, 100},
    {"noise_pct", offsetof(Baseline, noise_pct), 0, 100},
};

static const config_setting_t *member(const Document *document, const config_setting_t *group,
                                      const char *key, Error *error)
{
    const config_setting_t *setting = config_setting_get_member(group, key);
    if (!setting) {
        error_set(error, 0, "'%s' is missing", key);
        document_blame(document, group, error);
    }
    return setting;
}

static bool read_number(const Document *document, const config_setting_t *group, const char *key,
                        double least, double most, double *value, Error *error)
{
    const config_setting_t *setting = member(document, group, key, error);
    if (!setting)
        return false;
    *value = config_setting_get_float(setting);
    if (config_setting_is_number(setting) && *value >= least && *value <= most)
        return true;
    error_set(error, 0, "expected a number from %.10g to %.10g", least, most);
    return document_blame(document, setting, error);
}

static bool is_entry_key(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (strcmp(key, figures[i].key) == 0)
            return true;
    return strcmp(key, "cpu") == 0;
}

static bool is_top_key(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (strcmp(key, texts[i].key) == 0)
            return true;
    return strcmp(key, "version") == 0 || strcmp(key, "cpus") == 0;
}

static bool check_keys(const Document *document, const config_setting_t *group,
                       bool (*is_known)(const char *key), Error *error)
{
    if (!config_setting_is_group(group)) {
        error_set(error, 0, "expected a group in braces");
        return document_blame(document, group, error);
    }
    for (unsigned i = 0; i < (unsigned)config_setting_length(group); i++) {
        const config_setting_t *setting = config_setting_get_elem(group, i);
        if (!is_known(config_setting_name(setting))) {
            error_set(error, 0, "unknown key");
            return document_blame(document, setting, error);
        }
    }
    return true;
}

static bool read_entry(const Document *document, const config_setting_t *entry,
                       Calibration *calibration, Error *error)
{
    double cpu = 0;
    if (!check_keys(document, entry, is_entry_key, error) ||
        !read_number(document, entry, "cpu", 0, CPU_LIMIT - 1, &cpu, error))
        return false;
    Baseline *baseline = &calibration->cpus[(uint32_t)cpu];
    if (cpu != (uint32_t)cpu || baseline_known(baseline)) {
        error_set(error, 0, "CPU %g %s", cpu,
                  cpu != (uint32_t)cpu ? "is not a whole number" : "is listed twice");
        return document_blame(document, entry, error);
    }
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (!read_number(document, entry, figures[i].key, figures[i].least, figures[i].most,
                         (double *)((char *)baseline + figures[i].offset), error))
            return false;
    return true;
}

static bool read_version(const Document *document, const config_setting_t *root, Error *error)
{
    double version = 0;
    if (!read_number(document, root, "version", 1, INT32_MAX, &version, error))
        return false;
    if (version == CALIBRATION_VERSION)
        return true;
    error_set(error, 0, "format %g is newer than this dtop, which reads %d; upgrade dtop", version,
              CALIBRATION_VERSION);
    return document_blame(document, config_setting_get_member(root, "version"), error);
}

static bool read_conditions(const Document *document, const config_setting_t *root,
                            Conditions *conditions, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const config_setting_t *setting = member(document, root, texts[i].key, error);
        if (!setting)
            return false;
        if (!config_setting_get_string(setting)) {
            error_set(error, 0, "expected a string in double quotes");
            return document_blame(document, setting, error);
        }
        snprintf((char *)conditions + texts[i].offset, texts[i].size, "%s",
                 config_setting_get_string(setting));
    }
    return true;
}

bool calibration_load(Calibration *calibration, const char *path, Error *error)
{
    CLEANUP(document_free) Document document;
    if (!document_load(&document, path, error))
        return false;
    const config_setting_t *root = config_root_setting(&document.config);
    if (!read_version(&document, root, error) || !check_keys(&document, root, is_top_key, error) ||
        !read_conditions(&document, root, &calibration->conditions, error))
        return false;
    const config_setting_t *entries = member(&document, root, "cpus", error);
    if (!entries)
        return false;
    if (!config_setting_is_list(entries)) {
        error_set(error, 0, "expected a list in parentheses");
        return document_blame(&document, entries, error);
    }
    for (unsigned i = 0; i < (unsigned)config_setting_length(entries); i++)
        if (!read_entry(&document, config_setting_get_elem(entries, i), calibration, error))
            return false;
    return true;
}

static void add_entry(config_setting_t *entries, int cpu, const Baseline *baseline)
{
    config_setting_t *entry = config_setting_add(entries, NULL, CONFIG_TYPE_GROUP);
    config_setting_set_int(config_setting_add(entry, "cpu", CONFIG_TYPE_INT), cpu);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        double value = *(const double *)((const char *)baseline + figures[i].offset);
        config_setting_set_float(config_setting_add(entry, figures[i].key, CONFIG_TYPE_FLOAT),
                                 (double)(int64_t)(value * 1e4 + 0.5) / 1e4);
    }
}

char *calibration_format(const Calibration *calibration)
{
    CLEANUP(config_destroy) config_t config;
    config_init(&config);
    config_setting_t *root = config_root_setting(&config);
    config_setting_set_int(config_setting_add(root, "version", CONFIG_TYPE_INT),
                           CALIBRATION_VERSION);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        config_setting_set_string(config_setting_add(root, texts[i].key, CONFIG_TYPE_STRING),
                                  (const char *)&calibration->conditions + texts[i].offset);
    config_setting_t *entries = config_setting_add(root, "cpus", CONFIG_TYPE_LIST);
    for (int cpu = 0; cpu < CPU_LIMIT; cpu++)
        if (baseline_known(&calibration->cpus[cpu]))
            add_entry(entries, cpu, &calibration->cpus[cpu]);

    /* Into memory, because libconfig does not report a failed write. */
    char *text = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    fputs("# Written by dtop. Renew it with 'dtop -c' on an idle machine.\n", stream);
    config_write(&config, stream);
    fclose(stream);
    return must(text);
}
