/* -o csv: one header, then a line for each CPU and for all; an unknown value is empty. */
#include "reporter/output/format.h"

#include "common/clock.h"

static void begin(Report *report)
{
    buffer_printf(report->out, "type,time,elapsed,calibrated,%s,state",
                  level_names[report->run->by]);
    for (int i = 0; i < COLUMN_COUNT; i++)
        buffer_printf(report->out, ",%s", columns[i].name);
    buffer_text(report->out, ",reason\n");
}

static void put_row(Buffer *out, const char *start, const Row *row)
{
    buffer_text(out, start);
    put_cpu(out, row, 0, "all");
    buffer_text(out, ",");
    buffer_text(out, state_name(row->state));
    for (int i = 0; i < COLUMN_COUNT; i++) {
        buffer_text(out, ",");
        buffer_number(out, row->value[i], 0, columns[i].decimals, "");
    }
    buffer_text(out, ",");
    buffer_text(out, row->reason ? row->reason : "");
    buffer_text(out, "\n");
}

static void put_rows(Buffer *out, const char *type, const Reading *reading)
{
    AUTO_FREE char *start =
        text_format("%s,%.6f,%.6f,%s,", type, to_seconds(reading->time_ns),
                    to_seconds(reading->elapsed_ns), reading->calibrated ? "true" : "false");
    put_row(out, start, &reading->all);
    for (uint32_t i = 0; i < reading->count; i++)
        put_row(out, start, &reading->cpus[i]);
}

static void put_reading(Report *report, const Reading *reading)
{
    put_rows(report->out, "interval", reading);
}

static void put_summary(Report *report, const Reading *reading)
{
    put_rows(report->out, "summary", reading);
}

const Format format_csv = {.begin = begin, .reading = put_reading, .summary = put_summary};
