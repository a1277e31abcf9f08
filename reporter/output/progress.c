#include "reporter/output/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, LINE_WIDTH = 52 };

void progress_show(const char *label, uint64_t done, uint64_t total)
{
    static const char full[BAR_WIDTH + 1] = "##############################";
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%-13s[%-*.*s] %3d%%\r", label, BAR_WIDTH, (int)(BAR_WIDTH * done / total),
                full, (int)(100 * done / total));
}

void progress_clear(void)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%*s\r", LINE_WIDTH, "");
}
