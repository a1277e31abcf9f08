/* dtop: the same reporter, which also starts burners and has the live view. */
#include "config/program.h"
#include "reporter/live.h"

static int run(const Options *options, Error *error)
{
    return reporter_run(options, &live_view, error);
}

int main(int argc, char **argv)
{
    return program_main(PROGRAM_DTOP, argc, argv, run);
}
