#!/bin/sh
# debian-package.sh WORK VERSION OUTPUT: packs the tree installed at WORK/debian/memprof.
# DEB_MAINTAINER names whoever hands the package out.
set -eu
umask 022
cd "$1"

root=debian/memprof
strip --strip-unneeded $root/usr/bin/memprof
find $root/usr/share/man -type f -exec gzip -9n {} +
rm $root/usr/share/doc/memprof/COPYING
cat >$root/usr/share/doc/memprof/copyright <<TEXT
memprof is free software under the GNU General Public License, version 2 only.
It is linked with libperf from the Linux kernel, under the same licence, and with libiberty.
The licence's text is in /usr/share/common-licenses/GPL-2.
TEXT

# dpkg-shlibdeps reads the program to find the libraries' packages, but wants a source package.
echo "Source: memprof" >debian/control
depends=$(dpkg-shlibdeps -O $root/usr/bin/memprof)

# Debian has libipt for x86 only.
control_flow=
[ "$(dpkg --print-architecture)" != amd64 ] || control_flow=", libipt2"

mkdir $root/DEBIAN
cat >$root/DEBIAN/control <<TEXT
Package: memprof
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEB_MAINTAINER:-memprof maintainers <maintainers@memprof.invalid>}
Installed-Size: $(du -sk $root/usr | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: less, patch, libtree-sitter0, libarchive13$control_flow
Suggests: libdebuginfod1
Section: devel
Priority: optional
Description: memory profiler that finds false sharing
 memprof samples loads and stores, with the hardware's help or without it, and
 shows which cache lines threads fight over, which data lies there, and the fix.
 It reads and writes the perf.data files of perf mem and perf c2c.
TEXT
dpkg-deb --root-owner-group --build $root "$3"
