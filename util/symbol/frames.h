// SPDX-License-Identifier: GPL-2.0-only
/* Source positions of code. */
#pragma once

#include "util/symbol/binary.h"
#include "util/symbol/dwarf/die.h"

struct frames {
	const struct source_frame *items; /* innermost first */
	size_t count;
};

/* The position of @address, then each place it was inlined into. Lives as long as the context. */
struct frames frames_at(struct binary *binary, uint64_t address);

/* The name of a function or variable, with its namespaces where the linker knows them; or NULL. */
const char *binary_name_of(struct binary *binary, Dwarf_Die *die);
