// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/segment.h"

enum {
	/* A window stays in the second-level cache between the kernel's copy and our reading. */
	LARGEST_WINDOW = 256 << 10,
	/* After an AUX payload, the next one usually follows within a few records. */
	SMALLEST_WINDOW = 1 << 10,
	CONVINCING_RECORDS = 8,
	/* There is one for each sample, so they are not side-band. */
	DEFERRED_CALLCHAIN = 22,
};

static uint64_t data_end(const struct perfdata *file)
{
	return file->data.offset + file->data.size;
}

static bool read_window(const struct perfdata *file, uint64_t at, size_t wanted,
			struct buffer *scratch, struct cursor *window, struct error *err)
{
	size_t size = MIN(wanted, data_end(file) - at);

	scratch->size = 0;
	*window = cursor_of(buffer_extend(scratch, size), size, file->swapped);
	return input_read(&file->records, at, scratch->bytes, size, err);
}

static void add_aux_chunk(struct index *index, const struct record *record, uint64_t payload_size)
{
	struct cursor in = record->body;
	struct aux_chunk chunk = { .payload = { index->end, payload_size } };

	cursor_u64(&in);
	chunk.stream_offset = cursor_u64(&in);
	chunk.reference = cursor_u64(&in);
	chunk.stream = cursor_u32(&in);
	chunk.tid = cursor_u32(&in);
	chunk.cpu = cursor_u32(&in);
	if (!in.overran && payload_size)
		ARRAY_PUSH(&index->aux_chunks, chunk);
}

static void step_over_payload(struct segment *segment, const struct perfdata *file,
			      const struct record *record)
{
	struct index *index = &segment->found;
	uint64_t size = MIN(record_payload_size(record), data_end(file) - index->end);

	if (size < record_payload_size(record))
		segment->stop = SEGMENT_CUT_SHORT;
	if (record->type == RECORD_AUXTRACE)
		add_aux_chunk(index, record, size);
	index->end += size;
}

/*
 * Steps over the records that have the same header as the one just read, and start within @reach.
 * With the stride known, no load waits for the one before it.
 */
static inline size_t skip_alike(struct cursor *in, size_t size, uint64_t reach)
{
	const uint64_t header = load_u64(in->next - size);
	size_t count = 0, at = 0;

	for (; at < reach && at + size <= in->left && load_u64(in->next + at) == header; at += size)
		count++;
	cursor_bytes(in, at);
	return count;
}

/* Indexes the window's whole records, up to and including the first that has a payload. */
static bool walk_window(struct segment *segment, const struct perfdata *file, struct cursor in)
{
	struct index *index = &segment->found;
	uint64_t at = index->end, first_sample = 0, samples_end = 0, samples = 0;
	const uint64_t limit = segment->limit;
	struct record record;
	bool payload = false;

	while (!payload && at < limit && record_next(&in, &record)) {
		at += record.size;
		if (LIKELY(record.type == PERF_RECORD_SAMPLE)) {
			if (!samples++)
				first_sample = at - record.size;
			size_t alike = skip_alike(&in, record.size, limit - MIN(at, limit));

			samples += alike;
			samples_end = at += alike * record.size;
			continue;
		}
		index->record_counts[record.type < RECORD_TYPE_LIMIT ? record.type : 0]++;
		payload = record.type == RECORD_AUXTRACE || record.type == RECORD_TRACING_DATA;
		if (!payload && record.type != RECORD_FINISHED_ROUND &&
		    record.type != DEFERRED_CALLCHAIN)
			buffer_add(&index->side_band, in.next - record.size, record.size);
	}
	index->end = at;
	index->record_counts[PERF_RECORD_SAMPLE] += samples;
	if (samples)
		ARRAY_PUSH(&index->sample_runs,
			   (struct span){ first_sample, samples_end - first_sample });
	if (payload)
		step_over_payload(segment, file, &record);
	return payload;
}

static enum segment_stop why_stuck(struct cursor window)
{
	cursor_bytes(&window, RECORD_HEADER_SIZE - sizeof(uint16_t));
	return cursor_u16(&window) < RECORD_HEADER_SIZE && !window.overran ? SEGMENT_DAMAGED :
									     SEGMENT_CUT_SHORT;
}

bool segment_walk(struct segment *segment, const struct perfdata *file, struct buffer *scratch,
		  struct error *err)
{
	size_t wanted = SMALLEST_WINDOW;

	segment->stop = SEGMENT_WHOLE;
	segment->found.end = segment->start;
	while (segment->stop == SEGMENT_WHOLE && segment->found.end < segment->limit) {
		uint64_t at = segment->found.end;
		struct cursor window;

		if (!read_window(file, at, MIN(wanted, segment->limit - at + wanted / 4), scratch,
				 &window, err))
			return false;
		bool met_payload = walk_window(segment, file, window);

		if (segment->found.end == at && wanted == LARGEST_WINDOW)
			segment->stop = why_stuck(window);
		wanted = met_payload ? SMALLEST_WINDOW : MIN(16 * wanted, LARGEST_WINDOW);
	}
	return true;
}

static bool looks_like_records(struct cursor in)
{
	struct record record;

	for (int i = 0; i < CONVINCING_RECORDS; i++)
		if (!record_next(&in, &record) || !record.type ||
		    record.type >= RECORD_TYPE_LIMIT || record.size % 4)
			return false;
	return true;
}

bool segment_guess_start(struct segment *segment, const struct perfdata *file,
			 struct buffer *scratch)
{
	/* Large records, such as those with a stack copy, need a longer look. */
	static const size_t looks[] = { 4 << 10, LARGEST_WINDOW };
	struct cursor window;
	struct error ignored;

	for (size_t i = 0; i < COUNT_OF(looks); i++) {
		if (!read_window(file, segment->start, looks[i], scratch, &window, &ignored))
			return false;
		while (window.left && !looks_like_records(window))
			cursor_u32(&window);
		if (window.left) {
			segment->start += window.next - scratch->bytes;
			return true;
		}
	}
	return false;
}
