// SPDX-License-Identifier: GPL-2.0-only
/* Types with the use of their members, as every renderer sees them. Strings are raw, or NULL. */
#pragma once

#include "util/view/report_origin.h"

struct layout_member {
	const char *name, *type;
	uint64_t offset, size; /* bytes; for a bit-field, those that it touches */
	uint32_t bit_size;
	uint64_t loads, stores; /* accesses seen: samples, and the software sampler's evidence */
	size_t threads, writers;
	bool hot;
};

struct proposed_member {
	size_t member; /* a position in type_layout.members */
	uint64_t offset;
	bool starts_line; /* it needs to be aligned to a line */
};

/* Lines are counted as if the object began on a line. */
struct type_layout {
	const char *name, *declared_at;
	const char *caveat; /* a sentence on reordering this type */
	uint64_t size;
	double share; /* of the recording's samples */
	const struct layout_member *members; /* by offset */
	size_t member_count;

	uint64_t hot_lines, hot_lines_needed;
	bool mixes_writers; /* members that one CPU writes share a line with what another uses */
	const struct proposed_member *order; /* all members; NULL if no order would be better */
	uint64_t new_size;
};

struct layout_view {
	struct report_origin origin;
	uint32_t line_size;
	const struct type_layout *types; /* the hottest first */
	size_t type_count;
};
