/* dtop-launch. */
#include "burner/launcher/control.h"
#include "burner/launcher/launch.h"
#include "config/program.h"

static int run(const Options *options, Error *error)
{
    if (options->status)
        return control_status(options, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (options->stop)
        return control_stop(options, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    return launch(options, error);
}

int main(int argc, char **argv)
{
    return program_main(PROGRAM_LAUNCH, argc, argv, run);
}
