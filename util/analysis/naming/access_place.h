// SPDX-License-Identifier: GPL-2.0-only
/* The way from an object down to the member that an access uses. */
#pragma once

#include "util/symbol/types/type.h"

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
	/* Of the whole object, or NULL. A block of many has an array type. */
	const struct data_type *type;
	const struct path_step *steps; /* outermost first */
	size_t step_count;
};
