#include "common/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

void close_from(int fd)
{
#ifdef __GLIBC__
    closefrom(fd);
#else
    syscall(SYS_close_range, fd, ~0U, 0);
#endif
}

char *text_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}

size_t text_character_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    size_t length =
        bytes[0] >= 0xf8 || bytes[0] < 0xc0 ? 0 : 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    return code >= least[length] && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? length : 0;
}

void text_make_printable(char *text)
{
    for (size_t length = 0; *text; text += length) {
        const unsigned char *bytes = (const unsigned char *)text;
        length = text_character_length(text);
        bool control = bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
        if (control || length == 0)
            memset(text, '?', length = MAX(length, 1));
    }
}
