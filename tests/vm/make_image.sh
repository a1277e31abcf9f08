#!/usr/bin/env bash
# Makes DIRECTORY/vmlinuz-{cloud,rt} and DIRECTORY/root.cpio from Debian's packages, unless they are there.
# The packages are downloaded and unpacked, not installed.
set -euo pipefail
images=$1
stamp=$(sha256sum <"$0")
[[ $(cat "$images/stamp" 2>/dev/null) != "$stamp" ]] || exit 0

echo "Unpacking two kernels and a root file system for the VM into $images"
mkdir -p "$images"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial archives/partial root/usr/{bin,sbin,lib,lib64}
: >status
apt=(-qq -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)" -o "Dir::Cache=$work"
    -o "Dir::State::lists=$work/lists" -o "Dir::State::status=$work/status")
apt-get "${apt[@]}" update
apt-get "${apt[@]}" install --download-only --no-install-recommends busybox-static systemd dbus \
    util-linux dpkg dash coreutils init-system-helpers perl-base diffutils libc-bin \
    libbpf1 libconfig9 libjansson4 libncursesw6 libsystemd0
for flavour in cloud rt; do
    kernel=$(apt-cache "${apt[@]}" depends "linux-image-$flavour-amd64" | sed -n 's/ *Depends: //p')
    apt-get "${apt[@]}" download "$kernel"
    dpkg-deb --fsys-tarfile "$kernel"_*.deb |
        tar -xO --wildcards './boot/vmlinuz-*' >"$images/vmlinuz-$flavour"
done

ln -s usr/{bin,sbin,lib,lib64} root
for package in archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" |
        tar -x -C root --keep-directory-symlink --exclude='./usr/share/'{doc,man,locale,info}
done
mkdir -p root/{proc,sys,dev,run,tmp,root,var/lib/dpkg}
printf '%s\n' root:x:0:0::/root:/bin/sh user:x:1000:1000::/tmp/user:/bin/sh >root/etc/passwd
printf '%s\n' root:x:0: user:x:1000: >root/etc/group
: >root/etc/machine-id
(cd root && find . | cpio --quiet -o -H newc -R 0:0) >"$images/root.cpio"
echo "$stamp" >"$images/stamp"
