// SPDX-License-Identifier: GPL-2.0-only
/* A range of an address space and what backs it. It lives as long as its timeline. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/perfdata/features.h"

#define HEAP_TRACKER_FILE_NAME "libmemprof-heap.so"

enum backing_kind {
	BACKING_ANONYMOUS, /* also the heap, stacks and the like: see the path */
	BACKING_FILE,
	BACKING_KERNEL, /* the kernel's image or a module */
};

/* One for each distinct file, however often it is mapped. */
struct backing {
	uint32_t id; /* dense, from 0 */
	enum backing_kind kind;
	const char *path; /* as recorded: "//anon", "[heap]", "[kernel.kallsyms]_text", ... */
	struct build_id build_id; /* from the MMAP2 record or the build-id feature */
	uint32_t major, minor;
	uint64_t inode;
	bool holds_code; /* some mapping of it is executable */
	bool is_heap_tracker; /* memprof's own code, preloaded into the program */
	uint32_t memory; /* equal for backings that are the same pages when shared; 0 if unknown */
};

struct mapping {
	uint64_t start, end;
	uint64_t file_offset; /* of @start */
	uint64_t time_ns;
	const struct backing *backing;
	uint32_t owner; /* the address space that made it; children inherit it across fork */
	int32_t pid; /* of that owner */
	bool executable, writable;
	bool shared; /* MAP_SHARED: other processes see the same memory */
};

/* The mapping at an address and time, or NULL, and how far around that the answer is the same. */
struct mapping_extent {
	const struct mapping *mapping;
	uint64_t first_addr, last_addr;
	uint64_t first_ns, last_ns;
};

#define KERNEL_HALF (1ULL << 63)

static inline bool is_kernel_address(uint64_t addr)
{
	return addr >= KERNEL_HALF;
}

static inline uint64_t mapping_file_offset(const struct mapping *mapping, uint64_t addr)
{
	return addr - mapping->start + mapping->file_offset;
}
