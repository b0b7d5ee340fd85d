#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: boot.sh ROOT BUILD PYTEST_ARGUMENT...
# Boots the arm64 kernel in ROOT, a folder of unpacked Debian packages, and runs pytest there.
# The guest has no network. It reads ROOT, this project and BUILD, and writes only BUILD/results.
set -eu

root=$1
build=$2
shift 2
results=$build/results
initramfs=$build/initramfs

rm -rf "$results" "$initramfs"
mkdir -p "$results" "$initramfs/bin" "$initramfs/modules"
printf '%s\n' "$@" >"$results/arguments"

# Compiling Python's library under emulation would take longer than the tests.
if [ ! -d "$root/project" ]; then
	/usr/bin/python3 -m compileall -qq -s "$root" -p / "$root"/usr/lib/python3*
	for folder in proc sys dev tmp build results project; do
		mkdir -p "$root/$folder"
	done
fi

cp tests/cross/init.sh "$initramfs/init"
cp "$(find "$root" -path '*/bin/busybox')" "$initramfs/bin"
find "$root" -path '*/modules/*' -regextype posix-extended \
	-regex '.*/(virtio_mmio|netfs|fscache|9pnet|9pnet_virtio|9p)\.ko.*' \
	-exec cp -t "$initramfs/modules" {} +
(cd "$initramfs" && find . | cpio --quiet -o -H newc) >"$initramfs.cpio"

set --
for share in root="$root,readonly=on" project="$PWD,readonly=on" build="$build,readonly=on" \
	results="$results"; do
	tag=${share%%=*}
	set -- "$@" -fsdev "local,id=$tag,security_model=none,multidevs=remap,path=${share#*=}" \
		-device "virtio-9p-device,fsdev=$tag,mount_tag=$tag"
done

# init.sh starts the second CPU. A kernel that locks up prints where, and stops the machine.
arguments='console=ttyAMA0 loglevel=2 panic=-1 mitigations=off cryptomgr.notests maxcpus=1'
arguments="$arguments softlockup_panic=1 watchdog_thresh=30"

# The architecture's own pointer authentication, and SVE, are slow to emulate.
timeout --foreground 1800 qemu-system-aarch64 -M virt -cpu max,pauth-impdef=on,sve=off -smp 2 \
	-m 1G -nic none -display none -monitor none -serial stdio -no-reboot \
	-kernel "$root"/boot/vmlinuz-* -initrd "$initramfs.cpio" -append "$arguments" \
	"$@" </dev/null | sed -u 's/\r//g; /reboot: Power down/d'

if [ ! -s "$results/status" ]; then
	echo "0 passed: the emulated machine stopped before its tests had ended" >&2
	exit 1
fi
exit "$(cat "$results/status")"
