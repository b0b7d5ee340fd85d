// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_stream.h"

#include <assert.h>

/* SPE_FIELD_COUNT for a packet that carries nothing we use. */
static enum spe_field field_of(const struct spe_packet *packet)
{
	switch (packet->kind) {
	case SPE_PACKET_ADDRESS:
		return packet->index <= SPE_ADDRESS_PHYSICAL ?
			       SPE_FIELD_INSTRUCTION + packet->index :
			       SPE_FIELD_COUNT;
	case SPE_PACKET_COUNTER:
		return packet->index <= SPE_COUNTER_TRANSLATION ?
			       SPE_FIELD_TOTAL_LATENCY + packet->index :
			       SPE_FIELD_COUNT;
	case SPE_PACKET_EVENTS:
		return SPE_FIELD_EVENTS;
	case SPE_PACKET_DATA_SOURCE:
		return SPE_FIELD_DATA_SOURCE;
	case SPE_PACKET_OPERATION:
		return SPE_FIELD_OPERATION;
	case SPE_PACKET_CONTEXT:
		return SPE_FIELD_CONTEXT;
	case SPE_PACKET_TIMESTAMP:
		return SPE_FIELD_TIMESTAMP;
	default:
		return SPE_FIELD_COUNT;
	}
}

static bool place_field(struct spe_layout *layout, const struct spe_packet *packet)
{
	enum spe_field field = field_of(packet);

	if (field == SPE_FIELD_COUNT)
		return true;
	/* A record has one instruction and one operation. A second means that its end was lost. */
	if ((field == SPE_FIELD_INSTRUCTION || field == SPE_FIELD_OPERATION) &&
	    spe_layout_has(layout, field))
		return false;
	if (field == SPE_FIELD_OPERATION) {
		if (packet->index > SPE_CLASS_BRANCH)
			return false;
		layout->operation_class = packet->index;
	}
	layout->offsets[field] = layout->size + packet->size - packet->payload_size;
	layout->masks[field] =
		packet->payload_size < 8 ? (1ULL << 8 * packet->payload_size) - 1 : UINT64_MAX;
	return true;
}

static void extend_pattern(struct spe_layout *layout, const struct spe_packet *packet,
			   const uint8_t *record)
{
	if (packet->kind == SPE_PACKET_ALIGNMENT || layout->size + packet->size > SPE_PATTERN_SIZE)
		layout->reusable = false;
	for (size_t at = layout->size;
	     layout->reusable && at < layout->size + packet->size - packet->payload_size; at++) {
		layout->fixed_bits[at] = 0xff;
		layout->pattern[at] = record[at];
	}
	layout->size += packet->size;
}

enum spe_status spe_layout_learn(struct spe_layout *layout, const uint8_t *bytes, size_t size,
				 uint64_t position)
{
	struct spe_packet packet;

	*layout = (struct spe_layout){ .reusable = true };
	do {
		enum spe_status status = spe_packet_parse(
			bytes + layout->size, MIN(size, SPE_LONGEST_RECORD) - layout->size,
			position + layout->size, &packet);

		if (status == SPE_OK && !place_field(layout, &packet))
			status = SPE_INVALID;
		if (status != SPE_OK) {
			layout->reusable = false;
			return size >= SPE_LONGEST_RECORD ? SPE_INVALID : status;
		}
		extend_pattern(layout, &packet, bytes);
	} while (packet.kind != SPE_PACKET_END && packet.kind != SPE_PACKET_TIMESTAMP);
	assert(layout->size <= size);
	assert(!layout->reusable || layout->size <= SPE_PATTERN_SIZE);
	return SPE_OK;
}

_Static_assert((int)SPE_PATTERN_SIZE <= (int)AUX_READER_SLACK,
	       "a compare may read past the window");

/* Returns how many bytes the reader then holds: enough for any record, or all that are left. */
static size_t skip_padding(struct aux_reader *reader)
{
	size_t held;

	while ((held = aux_reader_fill(reader, SPE_LONGEST_RECORD)) && !*reader->next)
		while (reader->next < reader->end && !*reader->next)
			reader->next++;
	return held;
}

static enum spe_status learn(struct spe_layout *layout, struct aux_reader *reader)
{
	size_t held = aux_reader_fill(reader, SPE_LONGEST_RECORD);

	return spe_layout_learn(layout, reader->next, held, aux_reader_offset(reader));
}

static bool is_whole_record(const struct spe_layout *layout)
{
	return spe_layout_has(layout, SPE_FIELD_INSTRUCTION) &&
	       spe_layout_has(layout, SPE_FIELD_OPERATION);
}

/*
 * After damage, payload bytes can pass for any packet, a terminator included. So go on only at an
 * instruction address, with which cores begin a record, and only if a whole record follows it.
 */
static bool resynchronise(struct spe_layout *layout, struct aux_reader *reader)
{
	for (reader->next++; aux_reader_fill(reader, 1); reader->next++)
		if (*reader->next == SPE_HEADER_INSTRUCTION && learn(layout, reader) == SPE_OK &&
		    is_whole_record(layout))
			return true;
	return false;
}

static bool learn_next(struct spe_stream *stream, struct spe_layout *layout,
		       struct aux_reader *reader, struct aux_counts *counts)
{
	enum spe_status status = learn(layout, reader);
	bool first = !stream->started;

	stream->started = true;
	/* A snapshot starts wherever the ring was last overwritten. That is no damage. */
	if (first && reader->run.after_gap && (status != SPE_OK || !is_whole_record(layout)))
		return resynchronise(layout, reader);
	/* An operation without its instruction, at the very start, is the rest of a lost record. */
	if (status == SPE_OK &&
	    (!first || is_whole_record(layout) || !spe_layout_has(layout, SPE_FIELD_OPERATION)))
		return true;
	counts->damaged++;
	return resynchronise(layout, reader);
}

const struct spe_layout *spe_stream_search(struct spe_stream *stream, struct aux_reader *reader,
					   struct aux_counts *counts)
{
	size_t held = skip_padding(reader);

	if (!held)
		return NULL;
	for (stream->current = 0; stream->current < SPE_KNOWN_LAYOUTS; stream->current++)
		if (spe_layout_matches(&stream->layouts[stream->current], reader->next, held))
			return &stream->layouts[stream->current];
	stream->current = stream->learnt++ % SPE_KNOWN_LAYOUTS;
	struct spe_layout *layout = &stream->layouts[stream->current];

	return learn_next(stream, layout, reader, counts) ? layout : NULL;
}

bool spe_stream_can_cut(struct cursor tail, struct cursor head)
{
	enum {
		TIMESTAMP_SIZE = 9
	};
	size_t used = tail.left;

	while (head.left && !*head.next)
		cursor_u8(&head);
	if (cursor_u8(&head) != SPE_HEADER_INSTRUCTION)
		return false;
	while (used && !tail.next[used - 1])
		used--;
	if (!used)
		return tail.left > TIMESTAMP_SIZE;
	/* The high bytes of a timestamp may be zero, like the padding after it. */
	for (size_t at = used - MIN(used, TIMESTAMP_SIZE);
	     at < used && at + TIMESTAMP_SIZE <= tail.left; at++)
		if (tail.next[at] == SPE_HEADER_TIMESTAMP)
			return true;
	return tail.next[used - 1] == SPE_HEADER_END;
}
