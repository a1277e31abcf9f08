#!/usr/bin/env bash
# Lays out an installation, for tools/install and the package alike. Runs from the source root.
#   stage.sh DIRECTORY PREFIX UNIT_DIRECTORY BINARY...
# PREFIX is where DIRECTORY will be once installed.
set -euo pipefail
umask 022
directory=$1 prefix=$2 units=$3
shift 3

install -D -t "$directory/bin" "$@"
install -D -m 644 -t "$directory/share/man/man1" docs/man/*.1
install -D -m 644 -t "$directory/share/man/man5" docs/man/*.5
install -D -m 644 -t "$directory/share/doc/dtop/examples" config/dtop.conf
completions=$directory/share/bash-completion/completions
install -D -m 644 packaging/completion.bash "$completions/dtop"
ln -sf dtop "$completions/dtop-report"
ln -sf dtop "$completions/dtop-launch"
install -D -m 644 -t "$units" packaging/dtop.slice
service=$(<packaging/dtop.service)
printf '%s\n' "${service//@PREFIX@/"${prefix//%/%%}"}" >"$units/dtop.service"
