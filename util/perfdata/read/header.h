// SPDX-License-Identifier: GPL-2.0-only
/* The first bytes of a recording, which tell its form and byte order. */
#pragma once

#include "util/perfdata/features.h"
#include "util/perfdata/record.h"

enum {
	HEADER_MAGIC_SIZE = 8,
	HEADER_SIZE_PIPE = 16,
	HEADER_SIZE_FILE = 104,
};

struct header {
	bool swapped;
	bool pipe; /* then the records follow at once, and the rest of this struct is 0 */
	uint64_t attr_entry_size; /* an attr and the span of its ids */
	struct span attrs, data, event_types;
	uint64_t feature_bits[FEATURE_LIMIT / 64];
};

/* Fails, saying what else it seems to be, unless a recording can start with these bytes. */
bool header_check_magic(const void *bytes, size_t size, const char *name, struct error *err);

bool header_read(struct header *header, const struct input *input, struct error *err);

static inline bool header_has_feature(const struct header *header, unsigned feature)
{
	return header->feature_bits[feature / 64] >> feature % 64 & 1;
}

static inline struct span cursor_span(struct cursor *in)
{
	uint64_t offset = cursor_u64(in);

	return (struct span){ offset, cursor_u64(in) };
}
