#include "config/program.h"

#include "common/version.h"
#include "config/arguments.h"
#include "config/settings.h"

#include <fcntl.h>
#include <stdio.h>

static const char *synopsis(Program program)
{
    switch (program) {
    case PROGRAM_LAUNCH:
        return "Usage: dtop-launch [options]\n"
               "Run one lowest-priority burner on each CPU, for dtop-report to read.";
    case PROGRAM_REPORT:
        return "Usage: dtop-report [options] [interval [count]] [-- COMMAND...]\n"
               "Report true CPU utilization, or what COMMAND cost, from running burners.";
    default:
        return "Usage: dtop [options] [interval [count]] [-- COMMAND...]\n"
               "Show true CPU utilization, who took it, or what COMMAND cost.\n\n"
               "  dtop                       the live view\n"
               "  dtop --who 1 5             five readings, each with who had the time\n"
               "  dtop -r 10 -- make test    what the whole machine spent on a command";
    }
}

static void print_help(Program program)
{
    printf("%s\n", synopsis(program));
    const char *heading = NULL;
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        heading = option->heading ? option->heading : heading;
        if (!(option->programs & program))
            continue;
        if (heading)
            printf("\n%s:\n", heading);
        heading = NULL;
        char letter[] = {'-', option->letter, ',', '\0'};
        AUTO_FREE char *form =
            text_format("--%s %s", option->name, option->argument ? option->argument : "");
        printf("  %-3s %-20s %s\n", option->letter ? letter : "", form, option->help);
    }
    printf("\nExit status: 0 success, 1 failure, 2 misuse%s.\n",
           program == PROGRAM_LAUNCH
               ? ""
               : ", 3 a limit exceeded, 4 cannot tell;\nor that of a COMMAND that failed");
}

/*
 * If the caller closed a standard descriptor, a file of ours would take its number and receive
 * our output. This stand-in fails every read and write, and a command does not inherit it.
 */
static void reserve_standard_descriptors(void)
{
    int fd = -1;
    do
        fd = open("/", O_PATH | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    close_descriptor(&fd);
}

static int run(Options *options, int argc, char **argv, ProgramBody *body, Error *error)
{
    if (!arguments_parse(options, argc, argv, error))
        return EXIT_MISUSE;
    if (!options->help && !options->version)
        return settings_load(options, error) ? body(options, error) : EXIT_FAILURE;
    if (options->help)
        print_help(options->program);
    else
        puts("dtop " DTOP_VERSION);
    return finish_stdout(error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int program_main(Program program, int argc, char **argv, ProgramBody *body)
{
    reserve_standard_descriptors();
    CLEANUP(options_free) Options options = options_default(program);
    Error error = {""};
    int status = run(&options, argc, argv, body, &error);
    if (status != EXIT_SUCCESS && error.text[0])
        complain("%s", error.text);
    return status;
}
