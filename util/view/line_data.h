// SPDX-License-Identifier: GPL-2.0-only
/* What lives in a cache line. Strings are NULL and sizes 0 where unknown. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum source_language {
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_RUST,
	LANGUAGE_GO,
	LANGUAGE_FORTRAN,
	LANGUAGE_JAVA,
	LANGUAGE_COUNT,
};

/* Where the source declares something. The path is NULL if that is unknown. */
struct declaration_site {
	const char *path; /* as the compiler saw it, after its working folder */
	uint32_t line;
	uint32_t column; /* of the name, from 1; 0 if the compiler does not say */
	const char *producer; /* "GNU C17 12.2.0 -O2", or NULL; may be known without a path */
	int64_t built_ns; /* when the binary was written, since 1970; likewise */
};

enum object_kind {
	OBJECT_NONE, /* no object at all */
	OBJECT_UNKNOWN,
	OBJECT_GLOBAL,
	OBJECT_TLS,
	OBJECT_HEAP,
	OBJECT_STACK,
	OBJECT_SHARED,
	OBJECT_SLAB,
};

/* The word of the JSON output; NULL for OBJECT_NONE. */
static inline const char *object_kind_name(enum object_kind kind)
{
	static const char *const names[] = {
		[OBJECT_UNKNOWN] = "unknown", [OBJECT_GLOBAL] = "global",
		[OBJECT_TLS] = "tls",	      [OBJECT_HEAP] = "heap",
		[OBJECT_STACK] = "stack",     [OBJECT_SHARED] = "shared",
		[OBJECT_SLAB] = "slab",
	};

	return names[kind];
}

/* A variable, heap block or other object that lies at least partly in the line. */
struct line_object {
	enum object_kind kind;
	const char *name; /* "worker_stats" */
	const char *type; /* "struct stats"; for an array, of its elements */
	const char *declaration; /* "struct stats worker_stats[4]" */
	const char *declared_at; /* "server.c:31" */
	const char *found_by; /* how we know, in words */
	const char *module;
	enum source_language language;
	int64_t offset; /* of its start, from the line's; negative if it starts earlier */
	uint64_t size;
	const char *allocator; /* "malloc", "new", "new[]", "mmap", ... */
	const char *alloc_site; /* "server.c:20" */
	const char *alloc_function;
	const char *const *alloc_callers; /* "main server.c:99", innermost first */
	size_t alloc_caller_count;
	struct declaration_site
		declared; /* of a variable; of a block, the call that allocates it */
	/* Its start is a multiple of this in every run, by its type and its allocator or linker. */
	uint32_t alignment;
	uint64_t element_size; /* of an array, in its outermost dimension */
	bool is_library; /* a variable of the linker, a runtime or a system library */
};

/* A leaf member of an object, or a hole, cut to the line. */
struct line_member {
	uint32_t offset, size;
	const char *name; /* "worker_stats[0].hits"; NULL for a hole */
	const char *type;
	size_t object; /* position in line_data.objects */
};

struct line_data {
	struct line_object *objects; /* by offset */
	size_t object_count;
	struct line_member *members; /* by offset; bit-fields and union members may overlap */
	size_t member_count;
	const struct access_place
		*places; /* one for each access, for the advice: see access_place.h */
	enum source_language
		language; /* of the code that uses the line, even if nothing is named */
};
