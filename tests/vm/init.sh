#!/bin/sh
# The guest's first process: gives the tests a shell on the second serial port.
export PATH=/usr/sbin:/usr/bin:/opt HOME=/root
[ -e /opt/sed ] || /bin/busybox --install -s /opt
chmod 1777 /tmp

if [ "$1" = systemd ]; then
    cat >/etc/systemd/system/shell.service <<END
[Unit]
Wants=dbus.service
After=dbus.service
[Service]
Environment=PATH=$PATH HOME=$HOME
ExecStart=/init shell
END
    exec /lib/systemd/systemd --unit=shell.service
fi

if [ "$1" != shell ]; then
    mount -t proc none /proc
    mount -t sysfs none /sys
    mount -t devtmpfs none /dev
    mkdir /dev/shm
    mount -t tmpfs none /dev/shm
    mount -t cgroup2 none /sys/fs/cgroup
    echo +cpu +cpuset >/sys/fs/cgroup/cgroup.subtree_control
fi
exec </dev/ttyS1 >/dev/ttyS1 2>&1
stty raw -echo
echo "@@ 0"
while read -r line; do
    (eval "$line") </dev/null
    printf '\n@@ %d\n' $?
done
