// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the data in a cache line: which objects lie there, their members, and the member that each
 * access uses. What cannot be known stays NULL. Answers are cached. One thread.
 */
#pragma once

#include "util/analysis/naming/line_use.h"
#include "util/sample/recording.h"
#include "util/symbol/symbols.h"
#include "util/symbol/types/type.h"
#include "util/view/findings.h"

/* One step from a struct, union or array to a part of it. */
struct path_step {
	const struct data_type *parent;
	const char *parent_name; /* "worker_stats[0]" */
	int64_t parent_offset; /* from the line's start */
	const struct data_member *member; /* NULL in an array, whose stride is its element's size */
	uint64_t index; /* in an array */
};

/* Where an access lies. For one that spans several members, the way to the first. */
struct access_place {
	const struct line_object *object; /* one of line_data.objects, or NULL */
	const struct data_type
		*type; /* of the whole object, or NULL; an array for a block of many */
	const struct path_step *steps; /* outermost first */
	size_t step_count;
};

struct naming;

/* Both must outlive the result. Within a scan, use it only after ownership_load(). */
struct naming *naming_new(struct symbols *symbols, struct recording *recording);
void naming_free(struct naming *naming);

/* The recording's allocations, which @naming owns. */
struct ownership *naming_ownership(struct naming *naming);

/* Fills @detail->data and each access's data, from the accesses' offsets and sizes. */
void naming_describe(struct naming *naming, const struct line_use *use, struct line_detail *detail,
		     struct arena *arena);

/* The size of the scalar that starts at the site's address, or 0. */
uint32_t naming_member_size(struct naming *naming, const struct access_site *site);

/* The outermost struct or union that an access lies in, else its scalar: for sorting by type. */
struct typed_offset {
	const char *type; /* "struct stats"; lives as long as the symbols */
	uint64_t offset; /* in that type */
	const char *member; /* "inner.hits", or NULL; lives as long as the naming */
};

bool naming_type(struct naming *naming, const struct access_site *site, struct typed_offset *out);
