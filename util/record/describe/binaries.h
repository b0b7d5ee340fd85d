// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that a recording maps. Each is identified when it is first seen, and copied to the
 * build-id cache, so that replacing or deleting it does not cost the recording its names.
 */
#pragma once

#include "util/base/intern.h"
#include "util/perfdata/write/writer.h"

/* Zeroed is empty. */
struct binaries {
	bool keeps_copies;
	struct intern paths;
	struct hash_table files; /* by path and inode */
	struct hash_table first_builds; /* by path */
	ARRAY(struct held_binary) held;
	struct features found; /* only its build ids */
};

/*
 * Takes a whole MMAP2 record. The build-id feature has one id for each path, so a record that maps
 * another build under the same path is rewritten in place to carry its own.
 */
void binaries_note_mapping(struct binaries *binaries, uint8_t *record, size_t size);

void binaries_note_kernel(struct binaries *binaries);

void binaries_describe(const struct binaries *binaries, struct writer *writer);

/* Copies those that were too large to copy while sampling. */
void binaries_keep_rest(struct binaries *binaries);

void binaries_fini(struct binaries *binaries);
