// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/aux_runs.h"

enum {
	PEEK_BYTES = 64,
	PAYLOAD_ALIGNMENT = 8
};

/* Between two chunks of a stream. */
enum chunk_boundary {
	BOUNDARY_CONTINUES,
	BOUNDARY_CUT, /* nothing is missing, and decoding can start afresh */
	BOUNDARY_GAP, /* bytes are missing */
};

struct peek {
	uint8_t bytes[PEEK_BYTES];
	struct cursor in;
};

static bool peek_at(struct peek *peek, const struct input *input, const struct aux_chunk *chunk,
		    uint64_t at, struct error *err)
{
	peek->in = cursor_of_little_endian(peek->bytes, MIN(PEEK_BYTES, chunk->payload.size - at));
	return input_read(input, chunk->payload.offset + at, peek->bytes, peek->in.left, err);
}

/* Shortens @before by its padding, or by what a snapshot repeats at the start of @next. */
static bool drop_overlap(struct aux_chunk *before, const struct aux_chunk *next,
			 const struct peek *head, const struct input *input, struct error *err)
{
	uint64_t kept = next->stream_offset - before->stream_offset;
	struct peek repeated;

	if (kept >= before->payload.size)
		return true;
	if (before->payload.size - kept >= PAYLOAD_ALIGNMENT) {
		if (!peek_at(&repeated, input, before, kept, err))
			return false;
		size_t compared = MIN(repeated.in.left - (PAYLOAD_ALIGNMENT - 1), head->in.left);

		if (before->payload.size - kept > next->payload.size ||
		    memcmp(repeated.bytes, head->bytes, compared) != 0)
			return true;
	}
	before->payload.size = kept;
	return true;
}

static bool classify_boundary(struct aux_chunk *before, const struct aux_chunk *next,
			      const struct input *input, aux_cut_test *can_cut,
			      enum chunk_boundary *boundary, struct error *err)
{
	struct peek tail, head;

	*boundary = BOUNDARY_GAP;
	if (next->stream_offset > before->stream_offset + before->payload.size)
		return true;
	if (!peek_at(&head, input, next, 0, err) ||
	    !drop_overlap(before, next, &head, input, err) ||
	    !peek_at(&tail, input, before,
		     before->payload.size - MIN(before->payload.size, PEEK_BYTES), err))
		return false;
	bool other_task = next->tid != before->tid || next->cpu != before->cpu;

	*boundary = other_task || (can_cut && can_cut(tail.in, head.in)) ? BOUNDARY_CUT :
									   BOUNDARY_CONTINUES;
	return true;
}

static int compare_chunks(const void *left, const void *right)
{
	const struct aux_chunk *a = left, *b = right;

	return a->stream != b->stream ? COMPARE(a->stream, b->stream) :
					COMPARE(a->payload.offset, b->payload.offset);
}

static int compare_runs(const void *left, const void *right)
{
	const struct aux_run *a = left, *b = right;

	return COMPARE(a->chunks->payload.offset, b->chunks->payload.offset);
}

bool aux_runs_build(struct aux_runs *runs, const struct index *index, const struct input *input,
		    aux_cut_test *can_cut, struct error *err)
{
	size_t count = index->aux_chunks.count;

	if (!count)
		return true;
	runs->chunks = memcpy(xcalloc(count, sizeof(*runs->chunks)), index->aux_chunks.items,
			      count * sizeof(*runs->chunks));
	qsort(runs->chunks, count, sizeof(*runs->chunks), compare_chunks);
	for (struct aux_chunk *chunk = runs->chunks; chunk < runs->chunks + count; chunk++) {
		enum chunk_boundary boundary = chunk->stream_offset ? BOUNDARY_GAP : BOUNDARY_CUT;

		if (chunk > runs->chunks && chunk[-1].stream == chunk->stream &&
		    !classify_boundary(chunk - 1, chunk, input, can_cut, &boundary, err))
			return false;
		if (boundary == BOUNDARY_CONTINUES)
			ARRAY_LAST(&runs->list)->count++;
		else
			ARRAY_PUSH(&runs->list,
				   (struct aux_run){ chunk, 1, boundary == BOUNDARY_GAP });
	}
	ARRAY_SORT(&runs->list, compare_runs);
	return true;
}

void aux_runs_fini(struct aux_runs *runs)
{
	ARRAY_FREE(&runs->list);
	free(runs->chunks);
	runs->chunks = NULL;
}
