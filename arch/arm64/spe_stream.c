// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_stream.h"

_Static_assert((int)SPE_PATTERN_SIZE <= (int)AUX_READER_SLACK,
	       "a compare may read past the window");

/* Returns the bytes in the window afterwards: enough for any record, or all that are left. */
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

static bool is_convincing(const struct spe_layout *layout)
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
		    is_convincing(layout))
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
	if (first && reader->run.after_gap && (status != SPE_OK || !is_convincing(layout)))
		return resynchronise(layout, reader);
	/* An operation without its instruction, at the very start, is the rest of a lost record. */
	if (status == SPE_OK &&
	    (!first || is_convincing(layout) || !spe_layout_has(layout, SPE_FIELD_OPERATION)))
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
	stream->current = stream->replaced++ % SPE_KNOWN_LAYOUTS;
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
