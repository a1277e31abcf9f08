/* dtop-report. */
#include "config/program.h"
#include "reporter/cli/jobs.h"

static int run(const Options *options, Error *error)
{
    return jobs_run(options, NULL, error);
}

int main(int argc, char **argv)
{
    return program_main(PROGRAM_REPORT, argc, argv, run);
}
