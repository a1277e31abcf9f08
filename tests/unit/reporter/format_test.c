/* Each format, on the recording of format version 1 and on the JSON of release 1.0.1. */
#include "common/clock.h"
#include "common/file.h"
#include "reporter/cli/monitor.h"
#include "reporter/source/replay.h"
#include "tests/unit/check.h"

#define FIXTURES "tests/fixtures/"

static Error error;

static char *read_whole(const char *path)
{
    char *text = NULL;
    assert_true(file_read(path, 1 << 20, &text, &(size_t){0}, &error));
    return text;
}

static char *replayed(ReplayRequest request, const Format *format)
{
    setenv("TZ", "UTC", 1);
    tzset();
    AUTO_FREE char *path = scratch_file("out", "");
    CLEANUP(sink_close) Sink sink;
    CLEANUP(replay_close) ReplayFeed replay;
    assert_true(sink_open(&sink, path, -1, SINK_OVERWRITE, &error));
    assert_true(replay_open(&replay, &request, &error));
    MonitorOptions options = {.format = format, .gaps = request.gaps == GAPS_NEEDED, .sink = &sink};
    assert_int_equal(monitor(&replay.feed, &options, &error), 0);
    return read_whole(path);
}

TEST(each_format_writes_what_it_always_has)
{
    static const struct {
        const Format *format;
        GapUse gaps;
        const char *expected;
    } cases[] = {
        {&format_text, GAPS_NEEDED, FIXTURES "replayed/text"},
        {&format_json, GAPS_NEEDED, FIXTURES "replayed/json"},
        {&format_csv, GAPS_UNUSED, FIXTURES "replayed/csv"},
        {&format_prometheus, GAPS_UNUSED, FIXTURES "replayed/prometheus"},
        {&format_trace, GAPS_UNUSED, FIXTURES "replayed/trace"},
        {&format_classic, GAPS_UNUSED, FIXTURES "replayed/classic"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *expected = read_whole(cases[i].expected);
        AUTO_FREE char *text = replayed(
            (ReplayRequest){FIXTURES "recording-v1.jsonl", .gaps = cases[i].gaps}, cases[i].format);
        assert_string_equal(text, expected);
    }
}

TEST(the_json_of_1_0_1_comes_back_unchanged)
{
    AUTO_FREE char *expected = read_whole(FIXTURES "output-1.0.1.jsonl");
    AUTO_FREE char *text = replayed((ReplayRequest){FIXTURES "output-1.0.1.jsonl"}, &format_json);
    assert_string_equal(text, expected);
}

TEST(going_back_finds_the_same_readings_however_long_the_recording)
{
    enum { READINGS = 3 * REPLAY_BOOKMARKS };
    AUTO_FREE char *path = scratch_file("long", "");
    FILE *stream = must(fopen(path, "w"));
    for (int i = 0; i < 2 * READINGS; i++)
        fprintf(stream,
                "{\"type\":\"interval\",\"time\":%d,\"elapsed\":1,\"all\":{\"state\":\"none\"},"
                "\"cpus\":[{\"cpu\":0,\"state\":\"none\"}]}\n",
                i);
    fclose(stream);
    CLEANUP(replay_close) ReplayFeed replay;
    assert_true(replay_open(&replay, &(ReplayRequest){path, .interval_ns = 2 * NS_PER_S}, &error));
    Feed *feed = &replay.feed;
    const Reading *reading = NULL;
    for (uint64_t next = 0, round = 0; round < 30; round++) {
        uint64_t target = (uint64_t)random_below(READINGS);
        if (target < next)
            next = feed->rewind(feed, target);
        assert_true(next <= target);
        for (; next <= target; next++)
            assert_int_equal(feed->next(feed, -1, false, &reading, &error), NEXT_READY);
        assert_int_equal(reading->time_ns, (2 * target + 1) * NS_PER_S);
    }
}

int main(void)
{
    RUN(CASE(each_format_writes_what_it_always_has), CASE(the_json_of_1_0_1_comes_back_unchanged),
        CASE(going_back_finds_the_same_readings_however_long_the_recording));
}
