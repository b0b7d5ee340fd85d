# bash completion for memprof. Commands and options come from --help, so they cannot go stale.
# shellcheck shell=bash

_memprof() {
	local program=$1 typed=${COMP_WORDS[COMP_CWORD]} words i
	local command=("${COMP_WORDS[1]}")

	case ${COMP_WORDS[1]} in
	c2c | mem | lock) command+=("${COMP_WORDS[2]}") ;;
	esac
	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		((i + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$typed")
		return 0
	done

	if ((COMP_CWORD == 1)); then
		words="--help --version $("$program" --help | sed -nE '/^Commands:/,/^$/s/^  (\w+).*/\1/p')"
	elif ((COMP_CWORD == ${#command[@]})); then
		words=$("$program" --help | sed -nE "s/^  ${command[0]} (\w+) .*/\1/p")
	elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --format ]]; then
		words=$("$program" "${command[@]}" --help 2>/dev/null | grep -A1 -e '  --format ' |
			grep -owE 'text|json|csv|html|pprof|folded|sarif')
	elif [[ $typed == -* ]]; then
		words=$("$program" "${command[@]}" --help 2>/dev/null |
			sed -nE '/^Example:/q; s/^  (-., |    )(--[a-z0-9-]+).*/\2/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed" | sort -u)
}

complete -o default -F _memprof memprof
