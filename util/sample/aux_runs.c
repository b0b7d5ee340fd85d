// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/aux_runs.h"

enum {
	GLANCE = 64,
	PAYLOAD_ALIGNMENT = 8
};

enum joint {
	JOINT_CONTINUES,
	JOINT_CUT,
	JOINT_GAP,
};

struct glance {
	uint8_t bytes[GLANCE];
	struct cursor in;
};

static bool glance_at(struct glance *glance, const struct input *input,
		      const struct aux_chunk *chunk, uint64_t at, struct error *err)
{
	glance->in = cursor_of_little_endian(glance->bytes, MIN(GLANCE, chunk->payload.size - at));
	return input_read(input, chunk->payload.offset + at, glance->bytes, glance->in.left, err);
}

/* Shortens @before by its padding, or by what a snapshot repeats at the start of @next. */
static bool drop_overlap(struct aux_chunk *before, const struct aux_chunk *next,
			 const struct glance *head, const struct input *input, struct error *err)
{
	uint64_t kept = next->stream_offset - before->stream_offset;
	struct glance repeated;

	if (kept >= before->payload.size)
		return true;
	if (before->payload.size - kept >= PAYLOAD_ALIGNMENT) {
		if (!glance_at(&repeated, input, before, kept, err))
			return false;
		size_t compared = MIN(repeated.in.left - (PAYLOAD_ALIGNMENT - 1), head->in.left);

		if (before->payload.size - kept > next->payload.size ||
		    memcmp(repeated.bytes, head->bytes, compared) != 0)
			return true;
	}
	before->payload.size = kept;
	return true;
}

static bool examine_joint(struct aux_chunk *before, const struct aux_chunk *next,
			  const struct input *input, aux_cut_test *can_cut, enum joint *joint,
			  struct error *err)
{
	struct glance tail, head;

	*joint = JOINT_GAP;
	if (next->stream_offset > before->stream_offset + before->payload.size)
		return true;
	if (!glance_at(&head, input, next, 0, err) ||
	    !drop_overlap(before, next, &head, input, err) ||
	    !glance_at(&tail, input, before,
		       before->payload.size - MIN(before->payload.size, GLANCE), err))
		return false;
	bool other_task = next->tid != before->tid || next->cpu != before->cpu;

	*joint = other_task || (can_cut && can_cut(tail.in, head.in)) ? JOINT_CUT : JOINT_CONTINUES;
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
		enum joint joint = chunk->stream_offset ? JOINT_GAP : JOINT_CUT;

		if (chunk > runs->chunks && chunk[-1].stream == chunk->stream &&
		    !examine_joint(chunk - 1, chunk, input, can_cut, &joint, err))
			return false;
		if (joint == JOINT_CONTINUES)
			ARRAY_LAST(&runs->list)->count++;
		else
			ARRAY_PUSH(&runs->list, (struct aux_run){ chunk, 1, joint == JOINT_GAP });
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
