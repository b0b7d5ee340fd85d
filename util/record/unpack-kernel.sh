#!/bin/sh
# Usage: unpack-kernel.sh DIRECTORY [TARBALL]
# Unpacks what libperf needs of a kernel's source. The default is the newest in /usr/src.
set -eu

directory=$1
tarball=${2:-$(printf '%s\n' /usr/src/linux-source-*.tar.* | sort -V | tail -n 1)}
if [ ! -f "$tarball" ]; then
	echo "libperf is built from the kernel's source, and $tarball is neither its tree nor a file." >&2
	echo "Run 'make deps', or set KERNEL_SRC to a source tree or tarball of Linux 6.1 or later." >&2
	exit 1
fi

mkdir -p "$(dirname "$directory")"
partial=$(mktemp -d "$directory.XXXXXX")
trap 'rm -rf "$partial"' EXIT
tar -x -f "$tarball" -C "$partial" --no-same-owner --strip-components=1 \
	--wildcards --no-wildcards-match-slash '*/tools/arch' '*/tools/include' '*/tools/lib'
chmod go+rx "$partial"
# Another build may have got there first.
mv -T "$partial" "$directory" 2>/dev/null || [ -d "$directory/tools/lib/perf" ]
