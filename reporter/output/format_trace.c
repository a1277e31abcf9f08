/* -o trace: trace-event JSON with a counter track for each CPU, for Perfetto. */
#include "reporter/output/format.h"

#include "common/clock.h"

#include <math.h>

static void begin(Report *report)
{
    buffer_text(report->out, "{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"name\":"
                             "\"process_name\",\"args\":{\"name\":\"dtop\"}}");
}

/* A counter holds its value until the next event, so each stands at its interval's start. */
static void put_reading(Report *report, const Reading *reading)
{
    Buffer *out = report->out;
    ColumnId lead = report->lead;
    for (const Row *row = reading->cpus; row < reading->cpus + reading->count; row++) {
        buffer_text(out, ",\n{\"pid\":1,\"tid\":1,\"ts\":");
        buffer_number(out, (double)reading->start_ns / NS_PER_US, 0, 0, "0");
        buffer_text(out, ",\"name\":\"cpu");
        put_cpu(out, row, 0, "");
        if (isnan(row->value[lead])) {
            buffer_text(out, ": no reading\",\"ph\":\"i\",\"s\":\"p\"}");
            continue;
        }
        buffer_text(out, "\",\"ph\":\"C\",\"args\":{\"");
        buffer_text(out, columns[lead].name);
        buffer_text(out, "\":");
        buffer_number(out, row->value[lead], 0, columns[lead].decimals, "0");
        buffer_text(out, "}}");
    }
}

static void end(Report *report)
{
    buffer_text(report->out, "\n]}\n");
}

const Format format_trace = {.begin = begin, .reading = put_reading, .end = end};
