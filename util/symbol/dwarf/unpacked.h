// SPDX-License-Identifier: GPL-2.0-only
/*
 * Large compressed DWARF, unpacked to unlinked files under $TMPDIR and mapped. libdw would unpack
 * all of it into memory, on one core, although a report reads only a few units.
 */
#pragma once

#include "util/symbol/elf_file.h"

struct unpacked {
	struct elf_file file; /* has only the sections that libdw needs */
	ARRAY(struct cursor) mappings;
};

/*
 * False, leaving @unpacked zeroed and the work to libdw, if little of @packed is compressed, or if
 * anything fails. @packed must outlive the result.
 */
bool unpacked_init(struct unpacked *unpacked, const struct elf_file *packed);

void unpacked_fini(struct unpacked *unpacked);
