/* The release number, which the package build reads too. */
#pragma once

#define DTOP_VERSION "1.0.0"
