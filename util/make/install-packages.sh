#!/bin/sh
# Installs those of the named Debian packages that are missing. Without apt, it lists them.
set -eu

if ! command -v apt-get >/dev/null 2>&1; then
	echo "This system has no apt. Install its equivalents of these Debian packages:"
	printf '  %s\n' "$@"
	exit 0
fi

for package in "$@"; do
	shift
	if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | sort -u |
		grep -cx installed)" = 0 ]; then
		set -- "$@" "$package"
	fi
done
[ $# -gt 0 ] || exit 0

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	else
		sudo "$@"
	fi
}

echo "Installing: $*"
as_root apt-get update -qq
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
