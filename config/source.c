#include "config/source.h"

#include "common/file.h"
#include "config/paths.h"
#include "config/screen.h"

#include <limits.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

typedef struct {
    Source *source;
    FILE *out;
    unsigned line; /* of the result */
    unsigned includes;
    size_t bytes_read;
    Screening screening;
} Scan;

static bool scan_file(Scan *scan, const char *path, Error *error);

static const SourceSpan *span_of(const Source *source, unsigned line)
{
    const SourceSpan *span = &source->spans[source->span_count - 1];
    while (span > source->spans && span->first_line > line)
        span--;
    return span;
}

static unsigned original_line(const Source *source, unsigned line)
{
    const SourceSpan *span = span_of(source, line);
    return span->line + line - span->first_line;
}

const char *source_path(const Source *source, unsigned line)
{
    return span_of(source, line)->path;
}

bool source_blame(const Source *source, unsigned line, Error *error)
{
    line = MAX(MIN(line, source->last_line), 1);
    return fail_within(error, "%s:%u", source_path(source, line), original_line(source, line));
}

static void begin_span(Scan *scan, const char *path, unsigned line)
{
    Source *source = scan->source;
    source->spans[source->span_count++] = (SourceSpan){scan->line, line, must(strdup(path))};
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void unify_line_ends(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by SOURCE_INCLUDE_LIMIT
static const char *splice_include(Scan *scan, const char *path, const char *at, Error *error)
{
    unsigned line = scan->line;
    const char *quote = at + strlen("@include");
    quote += strspn(quote, " \t");
    const char *end = *quote == '"' ? screen_token(&scan->screening, quote, error) : NULL;
    if (!end || ++scan->includes > SOURCE_INCLUDE_LIMIT) {
        error_set(error, 0, "%s",
                  end ? "too many @include lines; do files include each other?"
                      : "@include needs a file name in double quotes");
        source_blame(scan->source, line, error);
        return NULL;
    }
    AUTO_FREE char *name = must(strndup(quote + 1, (size_t)(end - quote - 2)));
    AUTO_FREE char *included = path_relative_to(path, name);
    unsigned resume_at = original_line(scan->source, line);
    size_t spans_before = scan->source->span_count;
    fputc('\n', scan->out);
    scan->line++;
    if (!scan_file(scan, included, error)) {
        if (scan->source->span_count == spans_before) /* It could not be read at all. */
            source_blame(scan->source, line, error);
        return NULL;
    }
    begin_span(scan, path, resume_at);
    return end;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by SOURCE_INCLUDE_LIMIT
static bool scan_file(Scan *scan, const char *path, Error *error)
{
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    if (!file_read(path, SOURCE_SIZE_LIMIT, &text, &size, error))
        return false;
    if ((scan->bytes_read += size) > SOURCE_SIZE_LIMIT)
        return fail(error, "including %s passes the limit of %d MiB", path,
                    SOURCE_SIZE_LIMIT >> 20);
    if (strlen(text) != size)
        return fail(error, "%s has NUL bytes: it is binary or UTF-16; save it as UTF-8", path);
    unify_line_ends(text);
    begin_span(scan, path, 1);
    for (const char *at = text, *end = NULL; *at; at = end) {
        if (starts_with(at, BYTE_ORDER_MARK) || starts_with(at, NO_BREAK_SPACE)) {
            end = at + strlen(*at == *NO_BREAK_SPACE ? NO_BREAK_SPACE : BYTE_ORDER_MARK);
            fputc(' ', scan->out);
        } else if (starts_with(at, "@include")) {
            if (!(end = splice_include(scan, path, at, error)))
                return false;
        } else {
            if (!(end = screen_token(&scan->screening, at, error)))
                return source_blame(scan->source, scan->line, error);
            for (; at < end; at++) {
                putc_unlocked(*at, scan->out);
                scan->line += *at == '\n';
            }
        }
    }
    if (!*text || text[strlen(text) - 1] != '\n') {
        fputc('\n', scan->out);
        scan->line++;
    }
    return true;
}

bool source_read(Source *source, const char *path, Error *error)
{
    Scan scan = {source, must(open_memstream(&source->text, &source->size)), .line = 1};
    source->last_line = UINT_MAX;
    bool read = scan_file(&scan, path, error);
    source->last_line = scan.line - 1;
    fclose(scan.out);
    return read;
}

void source_free(Source *source)
{
    free(source->text);
    for (size_t i = 0; i < source->span_count; i++)
        free(source->spans[i].path);
}
