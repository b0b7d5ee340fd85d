// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/register_names.h"

#include <fnmatch.h>

#define TEN(prefix)                                                                         \
	prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", \
		prefix "7", prefix "8", prefix "9"

static const struct {
	const char *arch_pattern;
	const char *names[REGISTERS_MAX];
} architectures[] = {
	{ "*86*",
	  { "AX", "BX", "CX", "DX", "SI", "DI", "BP",  "SP",  "IP",  "FLAGS", "CS",  "SS",
	    "DS", "ES", "FS", "GS", "R8", "R9", "R10", "R11", "R12", "R13",   "R14", "R15" } },
	{ "a*64*", { TEN("x"), TEN("x1"), TEN("x2"), "lr", "sp", "pc", [46] = "vg" } },
	{ "p*pc*",
	  { TEN("r"), TEN("r1"), TEN("r2"), "r30", "r31", "nip", "msr", "orig_r3", "ctr", "link",
	    "xer", "ccr", "softe", "trap", "dar", "dsisr", "sier", "mmcra" } },
};

static const char *name_of(const char *const *names, unsigned number)
{
	return names && names[number] ? names[number] : "unknown";
}

size_t registers_name(struct row_register named[REGISTERS_MAX], const char *arch, uint64_t mask,
		      struct cursor values)
{
	const char *const *names = NULL;
	size_t count = 0;

	for (size_t i = 0; arch && !names && i < COUNT_OF(architectures); i++)
		if (!fnmatch(architectures[i].arch_pattern, arch, 0))
			names = architectures[i].names;
	for (; mask && values.left; mask &= mask - 1)
		named[count++] = (struct row_register){ name_of(names, __builtin_ctzll(mask)),
							cursor_u64(&values) };
	return count;
}
