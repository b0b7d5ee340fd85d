// SPDX-License-Identifier: GPL-2.0-only
/*
 * Visits each record of a span in order, through a small window. One thread.
 *
 *	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, file->swapped);
 *
 *	while (record_walk_next(&walk, &record))
 *		...
 *	return record_walk_check(&walk, err);
 */
#pragma once

#include "util/perfdata/read/input.h"
#include "util/perfdata/record.h"

struct record_walk {
	uint64_t offset; /* of the record last returned */
	struct span payload; /* what follows that record without being part of it */
	struct span rest; /* not yet visited: if not empty at the end, it is damaged or cut short */

	/* The rest is the walk's own. */
	const struct input *input;
	struct buffer window;
	struct cursor unread; /* the start of @rest */
	size_t read_size;
	bool failed;
	struct error err;
};

static inline struct record_walk record_walk_of(const struct input *input, struct span span,
						bool swapped)
{
	return (struct record_walk){ .rest = span, .input = input, .unread.swapped = swapped };
}

/* The next record that is whole, payload included. It lasts until the next call. */
bool record_walk_next(struct record_walk *walk, struct record *record);

/* The header and body of a record that the walk returned. */
static inline const uint8_t *record_bytes(const struct record *record)
{
	return record->body.next - RECORD_HEADER_SIZE;
}

/* Fails if a read did. */
bool record_walk_check(const struct record_walk *walk, struct error *err);

void record_walk_fini(struct record_walk *walk);
