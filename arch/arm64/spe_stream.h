// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the records in a run of SPE bytes, and the fields in each record.
 *
 * A record is a series of packets, each a header byte and a payload, and a core writes all its
 * records in a few layouts. So only the first record of a layout is parsed packet by packet. That
 * yields the offset of each field, and a pattern of the header and padding bytes:
 *
 *     record      b0 <8: instruction> 49 <1: operation> b2 <8: address> 01
 *     fixed_bits  ff  00 ...          ff  00            ff  00 ...      ff
 *
 * Headers alone decide where packets start, so a later record that equals the pattern under this
 * mask has its fields at the same offsets. A stream belongs to one thread.
 */
#pragma once

#include <endian.h>

#include "arch/arm64/spe_packet.h"
#include "util/sample/aux_decoder.h"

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

enum {
	SPE_KNOWN_LAYOUTS = 8
};

/* Zeroed at the start of a run. */
struct spe_stream {
	struct spe_layout layouts[SPE_KNOWN_LAYOUTS];
	unsigned current; /* the layout of the last record */
	unsigned learnt; /* layouts so far; each new one replaces the oldest */
	bool started;
};

/* The slow path of spe_stream_next(): tries the other known layouts, then learns a new one. */
const struct spe_layout *spe_stream_search(struct spe_stream *stream, struct aux_reader *reader,
					   struct aux_counts *counts);

/* The layout of the record at reader->next, which the caller steps over; NULL at the end. */
static inline const struct spe_layout *
spe_stream_next(struct spe_stream *stream, struct aux_reader *reader, struct aux_counts *counts)
{
	const struct spe_layout *layout = &stream->layouts[stream->current];

	if (LIKELY(spe_layout_matches(layout, reader->next, reader->end - reader->next)))
		return layout;
	return spe_stream_search(stream, reader, counts);
}

/* Whether @tail ends a record and @head starts one. */
bool spe_stream_can_cut(struct cursor tail, struct cursor head);
