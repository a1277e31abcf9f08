#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(Error *error, int cause, const char *format, ...)
{
    Error next; /* The arguments may point into *error. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    size_t length = strlen(next.text);
    if (cause)
        snprintf(next.text + length, sizeof next.text - length, ": %s", strerror(cause));
    *error = next;
}

void complain(const char *format, ...)
{
    Error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    text_make_printable(line.text);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, line.text);
}

bool finish_stdout(Error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail_errno(error, "cannot write to standard output");
    return true;
}
