// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where the fields of one SPE record lie. A core writes its records in a few layouts, so once the
 * packets of one have been walked, the next is recognised by a masked compare of its headers and
 * padding, and read at the same offsets. Thread-safe.
 */
#pragma once

#include <endian.h>

#include "arch/arm64/spe_packet.h"

enum spe_field {
	SPE_FIELD_INSTRUCTION,
	SPE_FIELD_TARGET,
	SPE_FIELD_DATA,
	SPE_FIELD_PHYSICAL,
	SPE_FIELD_TOTAL_LATENCY,
	SPE_FIELD_ISSUE_LATENCY,
	SPE_FIELD_TRANSLATION_LATENCY,
	SPE_FIELD_EVENTS,
	SPE_FIELD_DATA_SOURCE,
	SPE_FIELD_OPERATION,
	SPE_FIELD_CONTEXT,
	SPE_FIELD_TIMESTAMP,
	SPE_FIELD_COUNT,
};

enum {
	/* Longer records, which only padding can make, are walked each time. */
	SPE_PATTERN_SIZE = 128,
	/* A record that has not ended after this many bytes is damage. */
	SPE_LONGEST_RECORD = 4096,
};

typedef uint64_t spe_block __attribute__((vector_size(16), aligned(1), may_alias));

struct spe_layout {
	uint8_t fixed_bits[SPE_PATTERN_SIZE]; /* 0xff for each header and padding byte */
	uint8_t pattern[SPE_PATTERN_SIZE];
	uint64_t masks[SPE_FIELD_COUNT]; /* of the payload; 0 where the record lacks the packet */
	uint16_t offsets[SPE_FIELD_COUNT];
	uint32_t size;
	enum spe_operation_class operation_class;
	bool reusable; /* short enough, and without an alignment packet */
};

/* Walks the packets of the record that starts @bytes, at @position in its stream. */
enum spe_status spe_layout_learn(struct spe_layout *layout, const uint8_t *bytes, size_t size,
				 uint64_t position);

static inline bool spe_layout_has(const struct spe_layout *layout, enum spe_field field)
{
	return layout->masks[field];
}

/* A payload, or 0. Up to 8 bytes past the record are read. */
static inline uint64_t spe_layout_get(const struct spe_layout *layout, const uint8_t *record,
				      enum spe_field field)
{
	return le64toh(load_u64(record + layout->offsets[field])) & layout->masks[field];
}

static inline bool spe_layout_half_matches(const struct spe_layout *layout, const uint8_t *bytes,
					   size_t from)
{
	spe_block difference = { 0 };

#pragma GCC unroll 4
	for (size_t at = 0; at < SPE_PATTERN_SIZE / 2; at += sizeof(spe_block))
		difference |= (*(const spe_block *)(bytes + from + at) &
			       *(const spe_block *)(layout->fixed_bits + from + at)) ^
			      *(const spe_block *)(layout->pattern + from + at);
	return !(difference[0] | difference[1]);
}

/* Whether @bytes start with a whole record of this layout. SPE_PATTERN_SIZE bytes are read. */
static inline bool spe_layout_matches(const struct spe_layout *layout, const uint8_t *bytes,
				      size_t size)
{
	return layout->reusable && layout->size <= size &&
	       spe_layout_half_matches(layout, bytes, 0) &&
	       (layout->size <= SPE_PATTERN_SIZE / 2 ||
		spe_layout_half_matches(layout, bytes, SPE_PATTERN_SIZE / 2));
}
