/* The HTML file: its style, its script, and JSON lines for the script to draw. It needs nothing
 * else. */
#pragma once

#include "common/buffer.h"

/* `title` is ours, not a user's. */
void page_write(Buffer *out, const char *title, const Buffer *lines);
