#!/bin/sh
# Writes C that holds the standard input, and a NUL after it, as NAME and NAME_size:  embed.sh NAME
set -eu

echo "#include <stddef.h>"
echo "_Alignas(8) const char $1[] = {"
od -An -v -tx1 | sed "s/ \(..\)/'\\\\x\1',/g"
echo "0};"
echo "const size_t $1_size = sizeof $1 - 1;"
