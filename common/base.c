#include "common/base.h"

#include <stdarg.h>
#include <stdio.h>

char *text_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}

void text_make_printable(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        bool utf8_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f;
        if (utf8_control)
            at[1] = '?';
        if (utf8_control || *at < ' ' || *at == 0x7f)
            *at = '?';
    }
}
