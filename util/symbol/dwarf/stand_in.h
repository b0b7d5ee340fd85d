// SPDX-License-Identifier: GPL-2.0-only
/*
 * A unit that we write in memory, for libdw to read in place of a real one. libdw cannot be told
 * where a unit's .dwo file is, nor given a corrected line table. But it will take both from the
 * root entry of another unit, which shares the real one's sections.
 */
#pragma once

#include "util/base/buffer.h"
#include "util/symbol/dwarf/die.h"
#include "util/symbol/elf_file.h"

struct stand_in {
	Dwarf_Die root;
	Dwarf *dwarf;
	struct elf_file file;
	struct buffer entries, abbreviations, lines;
};

/* For the skeleton unit @real of @file: one whose split unit is in the file at @absolute_path. */
bool stand_in_for_skeleton(struct stand_in *stand_in, const struct elf_file *file, Dwarf_Die *real,
			   const char *absolute_path);

/* For any unit: one whose line table is @stand_in->lines, which the caller has filled. */
bool stand_in_for_lines(struct stand_in *stand_in, const struct elf_file *file, Dwarf_Die *real);

/* Zeroed is safe, and is what this leaves. */
void stand_in_fini(struct stand_in *stand_in);
