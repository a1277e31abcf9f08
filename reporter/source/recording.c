#include "reporter/source/recording.h"

#include "common/signals.h"
#include "reporter/source/decode_events.h"

#include <ctype.h>

static bool opens_with(const Line *line, const char *bytes)
{
    return line->size >= strlen(bytes) && memcmp(line->text, bytes, strlen(bytes)) == 0;
}

static bool is_blank(const Line *line)
{
    size_t i = 0;
    while (i < line->size && isspace((unsigned char)line->text[i]))
        i++;
    return i == line->size;
}

static const char *type_of(const json_t *object)
{
    return json_string_value(json_object_get(object, "type"));
}

/* Names what people mistake for a recording. */
static void explain(const Line *line, const json_error_t *problem, Error *error)
{
    static const char *const kinds[][2] = {
        {"\x28\xb5\x2f\xfd", "compressed; pipe it through zstdcat to '--replay -'"},
        {"\x1f\x8b", "compressed; pipe it through zcat to '--replay -'"},
        {"\xfd"
         "7zXZ",
         "compressed; pipe it through xzcat to '--replay -'"},
        {"\xff\xfe", "UTF-16; save it as UTF-8"},
        {"\xfe\xff", "UTF-16; save it as UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (opens_with(line, kinds[i][0])) {
            error_set(error, 0, "it is %s", kinds[i][1]);
            return;
        }
    error_set(error, 0, "not one whole JSON object from --record or -o json: %s",
              problem ? problem->text : "it has no 'type'");
}

/* *object is NULL at the end. */
static bool read_object(Recording *recording, json_t **object, Error *error)
{
    Line line;
    *object = NULL;
    do {
        if (!lines_read(&recording->lines, &line, error))
            return false;
        if (line.text && opens_with(&line, BYTE_ORDER_MARK))
            line = (Line){line.text + strlen(BYTE_ORDER_MARK), line.size - strlen(BYTE_ORDER_MARK),
                          line.terminated};
    } while (line.text && is_blank(&line));
    if (!line.text)
        return true;
    json_error_t problem;
    json_auto_t *parsed = json_loadb(line.text, line.size, 0, &problem);
    if (type_of(parsed)) {
        *object = json_incref(parsed);
        return true;
    }
    recording->cut = !parsed && !line.terminated && recording->run.cpus;
    explain(&line, parsed ? NULL : &problem, error);
    return recording->cut || lines_blame(&recording->lines, error);
}

static bool is_type(const json_t *object, const char *type)
{
    return strcmp(type_of(object), type) == 0;
}

bool recording_open(Recording *recording, const char *path, GapUse gaps, bool may_go_back,
                    Error *error)
{
    *recording = (Recording){0};
    Run *run = &recording->run;
    if (!lines_open(&recording->lines, path, may_go_back, error))
        return false;
    recording->at_start.line = recording->lines.next;
    while (!run->cpus) {
        json_auto_t *object = NULL;
        if (!read_object(recording, &object, error))
            return false;
        if (!object)
            return fail(error, "%s holds no readings", recording->lines.name);
        recording->described = is_type(object, "run");
        if (is_type(object, "interval"))
            recording->pending = json_incref(object);
        if (!decode_event(object, &recording->events, error) ||
            (recording->described && !decode_run(object, run, error)) ||
            (recording->pending && !decode_run_of_reading(object, run, error)))
            return lines_blame(&recording->lines, error);
    }
    if (gaps == GAPS_NEEDED && !run->has_gaps)
        return fail(error, "%s holds no gap histograms; only --record of a live run has them",
                    recording->lines.name);
    bool with_gaps = run->has_gaps &= gaps != GAPS_UNUSED;
    recording->latest = reading_open(run->count, with_gaps);
    recording->summary = reading_open(run->count, with_gaps);
    recording->reasons = must(calloc(2 * ((size_t)run->count + 1), sizeof(Reason)));
    return true;
}

void recording_close(Recording *recording)
{
    lines_close(&recording->lines);
    run_free(&recording->run);
    reading_close(&recording->latest);
    reading_close(&recording->summary);
    events_clear(&recording->events);
    free(recording->reasons);
    json_decref(recording->pending);
}

/* Lines of other types are skipped, for later releases may add some. */
static bool take_line(Recording *recording, const json_t *object, Error *error)
{
    const Run *run = &recording->run;
    if (is_type(object, "run"))
        return fail(error, "a second recording begins here; replay them one at a time");
    if (is_type(object, "summary")) {
        recording->summaries++;
        recording->summary_is_last = true;
        return decode_reading(object, run, &recording->summary, recording->reasons + run->count + 1,
                              error);
    }
    if (!is_type(object, "interval"))
        return decode_event(object, &recording->events, error);
    recording->summary_is_last = false;
    events_move(&recording->latest.events, &recording->events);
    recording->latest.start_ns = recording->offset_ns;
    return decode_reading(object, run, &recording->latest, recording->reasons, error) &&
           (!__builtin_add_overflow(recording->offset_ns, recording->latest.elapsed_ns,
                                    &recording->offset_ns) ||
            fail(error, "the readings add up to centuries"));
}

/* The output of -o json has no monotonic clock. Its readings count from 0, and events with them. */
static void place(const Reading *reading, int64_t time_ns, int64_t *start_ns)
{
    int64_t into_ns = time_ns - reading->time_ns + reading->elapsed_ns;
    if (*start_ns < 0 && __builtin_add_overflow(reading->start_ns, into_ns, start_ns))
        *start_ns = 0;
}

static void place_events(const Reading *reading, Events *events)
{
    for (uint32_t i = 0; i < events->spike_count; i++)
        place(reading, events->spikes[i].time_ns, &events->spikes[i].start_ns);
    for (uint32_t i = 0; i < events->phase_count; i++)
        place(reading, events->phases[i].time_ns, &events->phases[i].start_ns);
}

Next recording_read(Recording *recording, Error *error)
{
    for (;;) {
        json_auto_t *object = recording->pending;
        recording->pending = NULL;
        if (!object && !read_object(recording, &object, error))
            return NEXT_FAILED;
        if (signals_stop_requested())
            return NEXT_STOPPED;
        if (!object) {
            place_events(&recording->latest, &recording->events);
            return NEXT_ENDED;
        }
        if (!take_line(recording, object, error)) {
            lines_blame(&recording->lines, error);
            return NEXT_FAILED;
        }
        if (is_type(object, "interval")) {
            place_events(&recording->latest, &recording->latest.events);
            return NEXT_READY;
        }
    }
}

bool recording_is_cut(const Recording *recording)
{
    return recording->cut || (recording->described && !recording->summary_is_last);
}

/* Outputs of -o json may have been appended to one another, or have lost lines. */
const Reading *recording_summary(const Recording *recording)
{
    int64_t missing_ns = llabs(recording->summary.elapsed_ns - recording->offset_ns);
    return recording->summaries == 1 && recording->summary_is_last &&
                   missing_ns < recording->run.interval_ns / 2
               ? &recording->summary
               : NULL;
}

Bookmark recording_bookmark(const Recording *recording)
{
    return recording->pending ? recording->at_start
                              : (Bookmark){recording->lines.next, recording->offset_ns};
}

void recording_go_back(Recording *recording, Bookmark bookmark)
{
    json_decref(recording->pending);
    recording->pending = NULL;
    recording->offset_ns = bookmark.offset_ns;
    events_clear(&recording->events);
    lines_go_back(&recording->lines, bookmark.line);
}
