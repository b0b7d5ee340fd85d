#!/bin/sh
# man-page.sh PAGE.md NAME.SECTION VERSION: writes a page of the manual as a man page.
# The title and the first sentence become NAME, and a link to another page names its man page.
# A table becomes a list under its first column, which suits a narrow terminal.
set -eu

name=${2%.*}
body=$(awk -v name="$name" '
	/^```/ { in_code = !in_code }
	NR == 1 { sub(/^# /, ""); title = $0; next }
	!named && NF {
		named = 1
		is_summary = title ~ /^memprof/
		print "# NAME\n\n" name " - " (is_summary ? "" : title "\n\n# DESCRIPTION\n")
	}
	!in_code && /^!\[/ { next }
	!in_code && /^\|/ {
		gsub(/^\| ?| ?\|$/, "")
		count = split($0, cells, / \| /)
		if (!table_rows++)
			split($0, titles, / \| /)
		if (table_rows <= 2)
			next
		text = count == 2 ? cells[2] : ""
		for (i = 2; count > 2 && i <= count; i++)
			if (cells[i] != "")
				text = text (text == "" ? "" : "; ") titles[i] ": " cells[i]
		print cells[1] "\n: " text "\n"
		next
	}
	{ table_rows = 0 }
	!in_code && /^## / { print "# " toupper(substr($0, 4)); next }
	!in_code && /^###/ { print substr($0, 2); next }
	{ print }
' "$1" | sed -E '
	s/\\\|/|/g
	s/\[[^]]*\.md\]\(/[](/g
	s/\[([^]]*)\]\((memprof[a-z0-9-]*)\.md[^)]*\)/\1 (**\2**(1))/g
	s/\[([^]]*)\]\(([a-z0-9-]+)\.md[^)]*\)/\1 (**memprof-\2**(7))/g
')

# Text that looks like a web address, a quote or a dash must stay as it is typed.
printf '%s\n' "$body" | lowdown -s -Tman --out-no-smarty --parse-no-metadata --parse-no-autolink \
	--parse-no-super --parse-no-intraemph -M "title=$name" -M "section=${2##*.}" \
	-M "source=memprof $3" -M "volume=memprof manual" -M "date=memprof $3"
