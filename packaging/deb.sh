#!/usr/bin/env bash
# Builds the Debian package, from the source root:  deb.sh OUTPUT BINARY...
set -euo pipefail
umask 022
output=$1
shift
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
tree=$work/debian/dtop
docs=$tree/usr/share/doc/dtop

packaging/stage.sh "$tree/usr" /usr "$tree/lib/systemd/system" "$@"
strip --remove-section=.comment --remove-section=.note "$tree"/usr/bin/*
cat packaging/debian/copyright LICENSE >"$docs/copyright"
install -m 644 -t "$work/debian" packaging/debian/{control,changelog}
install -m 644 -t "$docs" packaging/debian/changelog
install -D -t "$tree/DEBIAN" packaging/debian/{postinst,prerm,postrm}
gzip -9n "$tree"/usr/share/man/*/* "$docs/changelog"

SOURCE_DATE_EPOCH=$(dpkg-parsechangelog -l packaging/debian/changelog -S Timestamp)
export SOURCE_DATE_EPOCH
(
    cd "$work"
    dpkg-shlibdeps debian/dtop/usr/bin/*
    dpkg-gencontrol -Pdebian/dtop
    cd "$tree"
    find usr lib -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums
)
dpkg-deb --root-owner-group --build "$tree" "$output" >/dev/null
