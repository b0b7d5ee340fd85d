// SPDX-License-Identifier: GPL-2.0-only
/* Finds the units that -gsplit-dwarf left out of a binary, in .dwo files or a .dwp package. */
#pragma once

#include "util/symbol/dwarf/stand_in.h"

struct split_units {
	/* The caller sets these, and zeroes the rest. */
	const struct elf_file *file; /* that has the skeletons */
	const char *symfs; /* "" for the real root */
	const char *binary_path; /* as recorded */

	struct elf_file package;
	bool package_sought;
};

/* The .dwo file that the root entry @skeleton names; NULL if it is an ordinary unit's. */
const char *split_unit_name(Dwarf_Die *skeleton);

/* Sets *@root to the root of the split unit, which lives as long as @stand_in. */
bool split_units_open(struct split_units *units, Dwarf_Die *skeleton, struct stand_in *stand_in,
		      Dwarf_Die *root);

void split_units_fini(struct split_units *units);
