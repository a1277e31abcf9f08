#include "reporter/output/page.h"

extern const char page_style[];
extern const char page_script[];

void page_write(Buffer *out, const char *title, const Buffer *lines)
{
    buffer_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<title>dtop: %s</title>\n<style>\n%s</style>\n</head>\n<body>\n"
        "<noscript>This report draws itself with JavaScript; open it in a browser.</noscript>\n"
        "<script type=\"application/x-ndjson\" id=\"data\">\n",
        title, page_style);
    /* In JSON a '<' can only be in a string. Without one, nothing can end the element. */
    for (size_t i = 0; i < lines->size; i++)
        buffer_bytes(out, lines->data[i] == '<' ? "\\u003c" : &lines->data[i],
                     lines->data[i] == '<' ? 6 : 1);
    buffer_printf(out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", page_script);
}
