#include "config/document.h"

#include <string.h>

/* The start of a line of the text, or its end if it is shorter. */
static const char *line_start(const char *text, int line)
{
    for (const char *next; line > 1 && (next = strchr(text, '\n')) && next[1]; line--)
        text = next + 1;
    return text + strspn(text, " \t");
}

bool document_load(Document *document, const char *path, Error *error)
{
    *document = (Document){0};
    config_init(&document->config);
    config_set_auto_convert(&document->config, CONFIG_TRUE);
    if (!source_read(&document->source, path, error))
        return false;
    if (config_read_string(&document->config, document->source.text))
        return true;
    const char *problem = config_error_text(&document->config);
    int line = config_error_line(&document->config);
    const char *near = line_start(document->source.text, line);
    error_set(
        error, 0, "%s in '%.*s'%s", problem, (int)MIN(strcspn(near, "\n"), 60), near,
        strcmp(problem, "syntax error") != 0
            ? ""
            : "; decimals take a point, not a comma, and text goes in straight double quotes");
    return source_blame(&document->source, (unsigned)line, error);
}

void document_free(Document *document)
{
    config_destroy(&document->config);
    source_free(&document->source);
}

bool document_blame(const Document *document, const config_setting_t *setting, Error *error)
{
    if (config_setting_name(setting))
        error_set(error, 0, "%.60s: %s", config_setting_name(setting), error->text);
    return source_blame(&document->source, config_setting_source_line(setting), error);
}
