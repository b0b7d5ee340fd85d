#!/bin/sh
# Usage: fetch-grammars.sh CHECKSUMS FOLDER [TARBALLS]
# Unpacks each grammar that CHECKSUMS lists into FOLDER/LANGUAGE. The versions are the last that
# tree-sitter 0.20 can load. Nothing from the packages is run.
set -eu

checksums=$(realpath "$1")
folder=$2
tarballs=${3:-$folder}
mkdir -p "$folder"

while read -r sum tarball; do
	package=${tarball%-*}
	version=${tarball##*-}
	if [ ! -f "$tarballs/$tarball" ] && { [ $# -gt 2 ] || ! (cd "$folder" &&
		npm pack --silent --ignore-scripts --prefer-offline "$package@${version%.tgz}" \
			</dev/null >/dev/null); }; then
		echo "Cannot get $tarball. Put it in GRAMMAR_SRC=FOLDER, or build with NO_PARSERS=1." >&2
		exit 1
	fi
	echo "$sum  $tarballs/$tarball" | sha256sum --check --quiet
	mkdir -p "$folder/${package#tree-sitter-}"
	tar xzf "$tarballs/$tarball" -C "$folder/${package#tree-sitter-}" --strip-components=2 \
		--no-same-owner package/src
done <"$checksums"
