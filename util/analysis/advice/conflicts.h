// SPDX-License-Identifier: GPL-2.0-only
/* Where in the data's structure the falsely shared accesses of a line part ways. */
#pragma once

#include "util/analysis/naming/naming.h"

enum boundary_kind {
	BOUNDARY_UNNAMED,
	BOUNDARY_OBJECTS,
	BOUNDARY_ELEMENTS,
	BOUNDARY_MEMBERS,
};

/* Stands for all conflicts that one change would end. */
struct boundary {
	enum boundary_kind kind;
	const struct path_step *step; /* into the array or struct; NULL for the other kinds */
	size_t depth; /* of @step in its path */
	size_t low, high; /* the accesses of its heaviest conflict, by offset */
	double weight, heaviest;
};

/* Fills up to @room boundaries, the heaviest first, and leaves out those that hardly matter. */
size_t conflicts_find_boundaries(const struct line_detail *detail, struct boundary *found,
				 size_t room);

/* Whether different threads use two accesses, one to write, and moving them apart would help. */
bool accesses_conflict(const struct line_detail *detail, size_t one, size_t other);

static inline bool accesses_overlap(const struct line_access *a, const struct line_access *b)
{
	return a->offset < b->offset + MAX(b->size, 1) && b->offset < a->offset + MAX(a->size, 1);
}

static inline double access_weight(const struct line_access *access)
{
	return 1.0 + access->loads + access->stores + access->sightings;
}

/* Never NULL, even where nothing was named. */
const struct access_place *access_place(const struct line_detail *detail, size_t access);

/* Appends its name, without a template type in front; or else its bytes. */
void access_describe(struct buffer *out, const struct line_access *access);
