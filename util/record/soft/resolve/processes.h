// SPDX-License-Identifier: GPL-2.0-only
/*
 * The code and the shared memory of the processes being recorded, as of the last record. Private
 * data needs no entry.
 */
#pragma once

#include "util/base/hash.h"
#include "util/base/intern.h"
#include "util/code/image.h"
#include "util/perfdata/write/encode_side_band.h"

struct region {
	struct address_range range;
	uint64_t file_offset; /* of the start */
	uint64_t device, inode; /* 0 if unknown */
	const char *path;
	bool writable, shared;
	/* For the resolver: its image, valid while the resolver's generation is the same. */
	size_t image;
	unsigned generation;
};

struct process {
	uint64_t key;
	uint64_t serial; /* of its address space: new with each fork and exec */
	ARRAY(struct region) regions; /* by address */
};

/* Zeroed is empty. */
struct processes {
	struct hash_table table;
	struct intern paths;
	uint64_t serials;
};

/* Pointers last until the next call that names another pid. */
struct process *processes_get(struct processes *processes, int32_t pid) NEVER_NULL;

void processes_map(struct processes *processes, int32_t pid, const struct mapped_range *range);
void processes_fork(struct processes *processes, int32_t parent_pid, int32_t pid);
/* For an exec, or the end of the process. */
void processes_clear(struct processes *processes, int32_t pid);

/* NULL for private data. */
struct region *process_find(const struct process *process, uint64_t addr);

void processes_fini(struct processes *processes);
