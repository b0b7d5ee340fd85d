#compdef memprof
# zsh completion for memprof. Commands and options come from --help, so they cannot go stale.

local program=$words[1] line depth=1
local -a match mbegin mend
local -aU choices
local -i separator=${words[(i)--]}

if (( separator < CURRENT )); then
	shift separator words
	(( CURRENT -= separator ))
	_normal
	return
fi

[[ $words[2] == (c2c|mem|lock) ]] && depth=2
if (( CURRENT <= depth + 1 )); then
	local group=
	(( CURRENT == 3 )) && group="$words[2] "
	for line in ${(f)"$($program --help | sed -n '/^Commands:/,/^$/p')"}; do
		if [[ $line == (#b)"  $group"([a-z0-9]##)"  "(*) ]]; then
			choices+=("${match[1]}:${match[2]## #}")
		elif [[ -z $group && $line == (#b)"  "([a-z0-9]##)" "* ]]; then
			choices+=("${match[1]}:the $match[1] commands")
		fi
	done
	_describe command choices
elif [[ $PREFIX == -* ]]; then
	for line in ${(f)"$($program $words[2,depth+1] --help 2>/dev/null | sed '/^Example:/q')"}; do
		[[ $line == (#b)"  "(-?,|"   ")" "(--[a-z0-9-]##)* ]] &&
			choices+=("${match[2]}:${${line[29,-1]:#[^ ]*}## #}")
	done
	_describe option choices
else
	_files
fi
