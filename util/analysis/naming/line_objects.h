// SPDX-License-Identifier: GPL-2.0-only
/* The objects that a line's accesses fall in, and which of their bytes have a known type. */
#pragma once

#include "util/analysis/naming/line_use.h"
#include "util/base/scoped.h"
#include "util/heap/ownership.h"
#include "util/symbol/data.h"

#define NO_POSITION SIZE_MAX

/* What naming keeps from line to line. */
struct object_sources {
	struct symbols *symbols;
	const struct timeline *timeline;
	struct data_reader *reader;
	struct ownership *ownership;
	struct hash_table allocation_sites;
	struct arena arena;
};

/* A run of an object's bytes with one name. A block that is partly understood may have several. */
struct object_part {
	size_t object;
	int64_t offset; /* from the line's start */
	uint64_t size;
	const char *name; /* of a variable; without one, its members are named after its type */
	const struct data_type *type; /* NULL for a variable that is only a symbol */
	uint64_t first_ns, last_ns; /* if it is known only from pointers: when those were used */
	const char *alias; /* "counts[]": what the code calls a plain value that has no name */
};

struct located_access {
	const struct access_site *site;
	uint32_t offset, size;
	size_t object, part; /* or NO_POSITION */
	bool has_target;
	struct pointer_target target;
};

struct line_objects {
	/* The caller sets these. */
	struct object_sources *sources;
	struct arena *arena;
	uint32_t line_size;
	bool with_neighbours; /* also find the objects that no access touches */
	struct located_access *accesses; /* with their sites, offsets and sizes */
	size_t access_count;

	ARRAY(struct line_object) objects;
	ARRAY(struct object_part) parts;
};

#define FOR_EACH_ACCESS(access, line)                             \
	for (struct located_access * (access) = (line)->accesses; \
	     (access) < (line)->accesses + (line)->access_count; (access)++)

/* The address at which the thread of @access sees the line. */
static inline uint64_t access_line_address(const struct located_access *access)
{
	return access->site->addr - access->offset;
}

static inline struct code_address access_code(const struct located_access *access)
{
	return (struct code_address){ access->site->code, access->site->ip };
}

static inline bool covers_offset(int64_t start, uint64_t size, int64_t offset)
{
	return offset >= start && (uint64_t)offset - start < size;
}

/* Fills in the objects and parts, and places each access in them. */
void line_objects_find(struct line_objects *line);
void line_objects_fini(struct line_objects *line);
