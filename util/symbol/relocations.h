// SPDX-License-Identifier: GPL-2.0-only
/* What the dynamic linker writes into a binary's slots. Zeroed is empty. */
#pragma once

#include "util/symbol/elf_file.h"

enum relocation_kind {
	RELOCATION_OTHER,
	RELOCATION_ADDRESS,
	RELOCATION_TLS_MODULE, /* the first half of an argument to __tls_get_addr() */
	RELOCATION_TLS_OFFSET, /* of a variable from the thread pointer */
	RELOCATION_TLS_DESCRIPTOR, /* a function that returns such an offset, and its argument */
};

struct relocation {
	uint64_t address;
	enum relocation_kind kind;
	const char *name; /* of its symbol, or ""; it lives as long as the file */
	bool is_local; /* this file defines the symbol, or there is none */
	uint64_t value; /* the symbol's, plus the addend */
};

struct relocations {
	ARRAY(struct relocation) list; /* by address */
	bool has_tls_descriptors;
};

/* Adds those of a section, if the file has it. */
void relocations_read(struct relocations *relocations, const struct elf_file *file,
		      const char *section_name);

const struct relocation *relocations_find(const struct relocations *relocations, uint64_t address);

void relocations_fini(struct relocations *relocations);
