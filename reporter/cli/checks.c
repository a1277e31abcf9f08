#include "reporter/cli/checks.h"

#include "common/filename.h"
#include "config/paths.h"

const Format *format_of(const Options *options)
{
    static const Format *const formats[OUTPUT_COUNT] = {
        [OUTPUT_TEXT] = &format_text,   [OUTPUT_JSON] = &format_json,
        [OUTPUT_CSV] = &format_csv,     [OUTPUT_PROMETHEUS] = &format_prometheus,
        [OUTPUT_TRACE] = &format_trace, [OUTPUT_CLASSIC] = &format_classic,
        [OUTPUT_HTML] = &format_html,   [OUTPUT_MARKDOWN] = &format_text,
    };
    return formats[options->output];
}

bool needs_burners(const Options *options)
{
    return options->calibrate || options->selftest || options->gaps || options->spikes_ns ||
           options->max_gap_ns;
}

bool wants_no_burn(const Options *options)
{
    return options->no_burn && !needs_burners(options);
}

#define ONLY(format) (1u << OUTPUT_##format)

/* A format from the settings file is for readings; the other jobs then write text. */
static bool check_format(const Options *options, Error *error)
{
    const unsigned plain = ONLY(TEXT) | ONLY(JSON);
    bool chosen = option_given(options, "output");
    bool commands = options_run_commands(options);
    bool shown_only = !commands && !options->record;
    const struct {
        bool applies;
        unsigned formats;
        const char *rule;
    } rules[] = {
        {chosen && commands && options->marks, plain | ONLY(HTML),
         "with --marks, the output is text, json or html"},
        {chosen && commands, plain | ONLY(CSV) | ONLY(MARKDOWN) | ONLY(HTML),
         "with a command, the output is text, json, csv, markdown or html"},
        {chosen && !commands, ~ONLY(MARKDOWN), "-o markdown is for the cost of commands"},
        {chosen && options->selftest, plain, "with --selftest, the output is text or json"},
        {chosen && options->calibrate, plain | ONLY(CLASSIC),
         "with --calibrate, the output is text, json or classic"},
        {options->gaps, plain | ONLY(HTML), "with --gaps, the output is text, json or html"},
        {shown_only && options_want_who(options), plain | ONLY(PROMETHEUS) | ONLY(HTML),
         "with --who, the output is text, json, prometheus or html; or add --record"},
        {shown_only && (options->spikes_ns || options->marks), plain | ONLY(TRACE) | ONLY(HTML),
         "with --spikes or --marks, the output is text, json, trace or html; or add --record"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].applies && !(rules[i].formats >> options->output & 1))
            return fail(error, "%s", rules[i].rule);
    bool to_terminal = !options->out && isatty(commands ? STDERR_FILENO : STDOUT_FILENO);
    return !(chosen && options->output == OUTPUT_HTML && to_terminal) ||
           fail(error, "-o html makes a file for a browser; name it with --out");
}

static bool check_files(const Options *options, Error *error)
{
    const char *replayed =
        options->replay && strcmp(options->replay, "-") == 0 ? "/dev/stdin" : options->replay;
    const char *report = options->out || !options->record ? options->out : "/dev/stdout";
    /* The first two are written. */
    const char *const files[][2] = {
        {"--record", options->record}, {options->out ? "--out" : "the report", report},
        {"--replay", replayed},        {"--baseline", options->baseline},
        {"--input", options->input},   {"--marks", options->marks}};
    for (size_t i = 0; i < 2; i++)
        for (size_t j = i + 1; files[i][1] && j < COUNT_OF(files); j++)
            if (files[j][1] && strcmp(files[i][1], "/dev/null") != 0 && (i == 0 || options->out) &&
                file_same(files[i][1], files[j][1]))
                return fail(error, "%s and %s are the same file, %s; %s", files[i][0], files[j][0],
                            files[i][1],
                            j == 1 ? "send the report elsewhere with --out" : "name another");
    return path_check_writable(options, "out", options->out, error) &&
           path_check_writable(options, "record", options->record, error);
}

static bool check_no_burn(const Options *options, Error *error)
{
    if (!wants_no_burn(options) || options_run_commands(options) || options->replay)
        return true;
    if (options->basis == BASIS_SCORE)
        return fail(error, "--no-burn gives no score, so the basis must be time");
    return options->interval_ns >= SHORTEST_KERNEL_SPAN_NS ||
           fail(error, "--no-burn needs an interval of 50ms or more");
}

bool check_options(const Options *options, Error *error)
{
    return check_format(options, error) && check_files(options, error) &&
           check_no_burn(options, error);
}
