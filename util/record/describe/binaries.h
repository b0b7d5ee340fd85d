// SPDX-License-Identifier: GPL-2.0-only
/* The build ids of the files that a recording maps, read while they are still in place. */
#pragma once

#include "util/base/intern.h"
#include "util/perfdata/write/writer.h"

/* Zeroed is empty. */
struct binaries {
	struct intern paths;
	struct hash_table files; /* by path and inode */
	struct hash_table first_builds; /* by path */
	struct features found; /* only its build ids */
};

/*
 * Takes a whole MMAP2 record. The build-id feature has one id for each path, so a record that maps
 * another build under the same path is rewritten in place to carry its own.
 */
void binaries_note_mapping(struct binaries *binaries, uint8_t *record, size_t size);

void binaries_note_kernel(struct binaries *binaries);

void binaries_describe(const struct binaries *binaries, struct writer *writer);

/*
 * Copies them to the build-id cache, so that rebuilding one does not cost the recording its names.
 */
void binaries_keep(const struct binaries *binaries);

void binaries_fini(struct binaries *binaries);
