// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who owned an address when: heap blocks and mappings from `record --heap`, slab objects from the
 * kmem tracepoints. Each is loaded on first use. One thread.
 */
#pragma once

#include "util/heap/block.h"
#include "util/sample/recording.h"

struct allocation {
	enum block_kind kind;
	uint64_t start, size; /* as requested; of a slab object too */
	uint64_t from_ns, until_ns; /* @until_ns is UINT64_MAX if it was never freed */
	uint32_t owner; /* the address space that allocated it: a parent, if it was inherited */
	const uint64_t *returns; /* return addresses, innermost first; see allocation_site.h */
	size_t depth; /* at least 1 */
};

struct ownership;

/* @recording must outlive the result; gaps in the data become its notes. Never NULL. */
struct ownership *ownership_new(struct recording *recording);
void ownership_free(struct ownership *ownership);

/* Loads now, so that ownership_find() never scans. False if no allocation was recorded. */
bool ownership_load(struct ownership *ownership);

/*
 * The block that held @addr for an access that was seen at @first_ns and at @last_ns. If the
 * address changed hands between them, it is the one of the two that held it for more of that time.
 * A kernel address takes OWNER_KERNEL, and its first use scans the recording: never call this from
 * within a scan. @found lasts until ownership_free().
 */
bool ownership_find(struct ownership *ownership, uint32_t owner, uint64_t addr, uint64_t first_ns,
		    uint64_t last_ns, struct allocation *found);
