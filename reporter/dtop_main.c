/* dtop: the same reporter, which also starts burners and has the live view. */
#include "config/program.h"
#include "reporter/cli/jobs.h"
#include "reporter/tui/live.h"

static int run(const Options *options, Error *error)
{
    return jobs_run(options, jobs_allow_view(options) && live_available() ? live_view : NULL,
                    error);
}

int main(int argc, char **argv)
{
    return program_main(PROGRAM_DTOP, argc, argv, run);
}
