// SPDX-License-Identifier: GPL-2.0-only
/* Which binary each mapping of a recording belongs to, and where that was loaded. One thread. */
#pragma once

#include "util/base/hash.h"
#include "util/machine/timeline.h"
#include "util/symbol/kernel.h"

struct placement {
	struct binary *binary; /* or NULL */
	uint64_t bias; /* a recorded address minus the binary's own */
};

struct placements {
	struct binary_context context;
	const struct timeline *timeline;
	struct kernel kernel; /* zeroed until it is needed */
	struct hash_table binaries, by_mapping, code_by_owner, origins;
};

/* Also places the anonymous mapping that holds the rest of a binary's .bss. */
struct placement placements_find(struct placements *placements, const struct mapping *mapping);

/* The binary of a file that was mapped as code. @pid is a process that did so, or -1. */
struct binary *placements_binary(struct placements *placements, const struct backing *backing,
				 int32_t pid);

/* Whether code in such memory can only have been written there by the program itself. */
bool backing_holds_jit_code(const struct backing *backing);

/* See symbols_origin(). */
const struct mapping *placements_origin(struct placements *placements,
					const struct mapping *mapping);

/* Whether @mapping is code that a Java virtual machine generated. */
bool placements_runs_java(struct placements *placements, const struct mapping *mapping);

const struct kernel *placements_kernel(struct placements *placements);

void placements_fini(struct placements *placements);
