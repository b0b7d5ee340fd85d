#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The first process of the machine that boot.sh starts. If it fails, the kernel stops the machine.
set -eu

/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin
mkdir -p /lib/modules /new
mv /modules "/lib/modules/$(uname -r)"
depmod
modprobe -a virtio_mmio 9pnet_virtio 9p

share() {
	mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"
}

share root /new ro,cache=loose
share project /new/project ro,cache=loose
share build /new/build ro,cache=loose
share results /new/results rw
mount -t proc proc /new/proc
mount -t sysfs sysfs /new/sys
mount -t tracefs tracefs /new/sys/kernel/tracing
mount -t cgroup2 cgroup2 /new/sys/fs/cgroup
mount -t devtmpfs devtmpfs /new/dev
mount -t tmpfs tmpfs /new/tmp
# Debian's own default, 3, forbids ordinary users any event.
echo 2 >/new/proc/sys/kernel/perf_event_paranoid

# The kernel patches its scheduler when the first event of any task opens, and when the last has
# closed. If another CPU is running that code, QEMU may keep the old translation, and the kernel
# then waits for ever for a task's events to stop. So one event stays open, from before the second
# CPU starts.
mkfifo /new/tmp/counting
chroot /new /usr/bin/perf stat -e task-clock -- sh -c 'echo >/tmp/counting; exec sleep infinity' &
timeout 300 cat /new/tmp/counting >/dev/null
echo 1 >/new/sys/devices/system/cpu/cpu1/online

set --
while read -r argument; do
	set -- "$@" "$argument"
done </new/results/arguments

# No skip is expected. pytest also fails if it selects no test.
status=0
chroot /new /usr/bin/env -C /project HOME=/tmp MEMPROF_BUILD=/build MEMPROF_TEST_WHOLE_MACHINE=1 \
	MEMPROF_EXPECTED_SKIPS=/dev/null python3 -B -m pytest -q -rfE --tb=short --color=no \
	--basetemp=/tmp/tests "$@" || status=$?
cp -r /new/tmp/guest /new/results || true
echo $status >/new/results/status
poweroff -f
