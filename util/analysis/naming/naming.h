// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the data in a cache line: which objects lie there, their members, and the member that each
 * access uses. What cannot be known stays NULL. Answers are cached. One thread.
 */
#pragma once

#include "util/analysis/naming/access_place.h"
#include "util/analysis/naming/line_use.h"
#include "util/sample/recording.h"
#include "util/symbol/symbols.h"
#include "util/view/findings.h"

struct naming;

/* Both must outlive the result. Within a scan, use it only after ownership_load(). */
struct naming *naming_new(struct symbols *symbols, struct recording *recording);
void naming_free(struct naming *naming);

/* The recording's allocations, which @naming owns. */
struct ownership *naming_ownership(struct naming *naming);

/* Fills @detail->data and each access's data, from the accesses' offsets and sizes. */
void naming_describe(struct naming *naming, const struct line_use *use, struct line_detail *detail,
		     struct arena *arena);

/* False if nothing that this code does to this data can be named. Either may be NULL. */
bool naming_has_sources(struct naming *naming, const struct mapping *code,
			const struct mapping *data);

/* The size of the scalar that starts at the site's address, or 0. */
uint32_t naming_member_size(struct naming *naming, const struct access_site *site);

/* The outermost struct or union that an access lies in, else its scalar: for sorting by type. */
struct typed_offset {
	const char *type; /* "struct stats"; lives as long as the symbols */
	uint64_t offset; /* in that type */
	const char *member; /* "inner.hits", or NULL; lives as long as the naming */
	const struct data_type *record; /* the struct or union called @type; NULL for a scalar */
};

bool naming_type(struct naming *naming, const struct access_site *site, struct typed_offset *out);

/* The struct, class or union of this name ("particle", "app::Queue") in @code's binary, or NULL. */
const struct data_type *naming_find_type(struct naming *naming, const struct mapping *code,
					 const char *name);
