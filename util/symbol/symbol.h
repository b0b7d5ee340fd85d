// SPDX-License-Identifier: GPL-2.0-only
/* What a search for names is given, and what it finds, as plain data. */
#pragma once

#include "util/code/instruction.h"

struct symbol_options {
	const char *symfs, *vmlinux, *kallsyms; /* or NULL */
	bool mangled; /* leave C++ and Rust names as they are */
	const struct instruction_set *const *instruction_sets; /* ends with NULL */
};

struct symbol {
	const char *name; /* the same pointer for every address of one symbol */
	uint64_t offset; /* of the address in the symbol */
	uint64_t size;
};

struct source_frame {
	const char *function; /* or NULL */
	const char *path; /* or NULL */
	unsigned line;
	const char *declared_in; /* the file that declares @function, or NULL */
};
