/* -o classic: the lines of the original dtop. */
#include "reporter/output/format.h"

static void put_score(Buffer *out, uint32_t index, double score)
{
    buffer_text(out, index == 0 ? "Scores per CPU: [" : ", ");
    buffer_number(out, score, 0, 0, "-");
}

static void put_reading(Report *report, const Reading *reading)
{
    Buffer *out = report->out;
    ColumnId lead = report->lead;
    for (uint32_t i = 0; i < reading->count; i++)
        put_score(out, i, reading->cpus[i].value[COLUMN_SCORE]);
    buffer_text(out, "]\nTotal Score: ");
    buffer_number(out, reading->all.value[COLUMN_SCORE], 0, 0, "-");
    buffer_text(out, lead == COLUMN_PERF ? "        Performance Percentage: "
                                         : "        System Utilization: ");
    buffer_number(out, reading->all.value[lead], lead == COLUMN_PERF ? 9 : 7, 3, "-");
    buffer_text(out, "%\n\n");
}

static void put_calibrating(Report *report)
{
    buffer_text(report->out, "Calibrating...\n");
}

static void put_calibration(Report *report, const char *path)
{
    (void)path;
    const Run *run = report->run;
    int64_t total = 0;
    for (uint32_t i = 0; i < run->count; i++) {
        int64_t score = (int64_t)(run->cpus[i].baseline.score + 0.5);
        put_score(report->out, i, (double)score);
        total += score;
    }
    buffer_printf(report->out, "]\nTotal Calibrated Score: %jd\n", (intmax_t)total);
}

const Format format_classic = {
    .reading = put_reading, .calibrating = put_calibrating, .calibrated = put_calibration};
