#!/bin/sh
# Usage: make-sysroot.sh ARCHITECTURE DIRECTORY PACKAGE...
# Unpacks Debian packages of another architecture, and what they depend on. It needs no root.
set -eu

architecture=$1
root=$2
shift 2
if [ "$(cat "$root/packages" 2>/dev/null)" = "$*" ]; then
	exit 0
fi

state=$root/apt
rm -rf "$root"
mkdir -p "$state/lists/partial" "$state/archives/partial"
touch "$state/status"

private_apt() {
	apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
		-o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" \
		-o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@"
}

echo "Unpacking for $architecture: $*"
private_apt update
private_apt install --download-only --no-install-recommends "$@"
for package in "$state"/archives/*.deb; do
	dpkg-deb --extract "$package" "$root"
done
rm -rf "$state"

# An absolute link would lead out to this machine's own files.
find "$root" -type l -lname '/*' | while read -r link; do
	ln -sfn "$root$(readlink "$link")" "$link"
done
echo "$*" >"$root/packages"
