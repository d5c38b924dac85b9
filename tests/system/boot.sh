#!/bin/sh
# Process 1 of new namespaces. Makes the private root, then becomes its systemd.
set -eu
base=$1 changes=$2 shared=$3
[ $$ = 1 ]

mkdir -p "$changes/upper" "$changes/work" "$changes/root"
mount -t overlay -o "lowerdir=$base,upperdir=$changes/upper,workdir=$changes/work" overlay "$changes/root"
cd "$changes/root"

# Read-only, so that systemd leaves the kernel's settings and the machine's devices alone.
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup

mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
for node in null zero full random urandom tty; do
    cp -a "/dev/$node" dev/
done
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
ln -s pts/ptmx dev/ptmx
mount -t tmpfs tmpfs dev/shm
mkdir ".$shared"
mount --bind "$shared" ".$shared"

pivot_root . mnt
umount --lazy /mnt
mount --make-rshared /
exec env -i container=other /usr/bin/setpriv \
    --bounding-set -sys_module,-sys_time,-sys_rawio,-audit_read,-syslog,-mac_admin /lib/systemd/systemd
