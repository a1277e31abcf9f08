/* The release number. packaging/debian/changelog repeats it, and a test compares the two. */
#pragma once

#define DTOP_VERSION "1.2.0"
