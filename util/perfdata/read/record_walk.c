// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/record_walk.h"

enum {
	READ_SIZE_MIN = 4096,
	READ_SIZE_MAX = 256 * 1024,
};

/* Reads start small and double, so that little of a payload is read only to be skipped. */
static bool refill(struct record_walk *walk)
{
	if (walk->failed || walk->unread.left >= MIN(walk->rest.size, RECORD_MAX_SIZE))
		return false;
	walk->read_size = MAX(READ_SIZE_MIN, MIN(2 * walk->read_size, READ_SIZE_MAX));
	struct span span = { walk->rest.offset, MIN(walk->rest.size, walk->read_size) };

	walk->failed = !input_read_span(walk->input, span, &walk->window, &walk->err);
	walk->unread = cursor_of(walk->window.bytes, walk->window.size, walk->unread.swapped);
	return !walk->failed;
}

bool record_walk_next(struct record_walk *walk, struct record *record)
{
	struct cursor in = walk->unread;

	while (!record_next(&in, record)) {
		if (!refill(walk))
			return false;
		in = walk->unread;
	}
	uint64_t payload_size = record_payload_size(record);

	if (payload_size > walk->rest.size - record->size)
		return false;
	if (!cursor_bytes(&in, payload_size))
		walk->read_size = 0;
	walk->unread = in;
	walk->offset = walk->rest.offset;
	walk->payload = (struct span){ walk->offset + record->size, payload_size };
	walk->rest.offset += record->size + payload_size;
	walk->rest.size -= record->size + payload_size;
	return true;
}

bool record_walk_check(const struct record_walk *walk, struct error *err)
{
	if (walk->failed)
		*err = walk->err;
	return !walk->failed;
}

void record_walk_fini(struct record_walk *walk)
{
	buffer_fini(&walk->window);
}
