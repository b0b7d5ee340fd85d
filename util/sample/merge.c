// SPDX-License-Identifier: GPL-2.0-only
/* A run of records is sorted whole; a trace is in order already, and is read a batch at a time. */
#include "util/sample/merge.h"

#include "util/base/sort.h"

enum {
	BATCH_SAMPLES = 2048, /* repays waking a thread, and stays in the second-level cache */
	BATCH_ENDED_PARTS = 8, /* each keeps its buffers until the batch is used */
	AHEAD_TOTAL = 1 << 16, /* samples of control flow, over all open parts */
	AHEAD_MAX = 4096, /* of one part; enough to repay the start of a thread */
};

struct open_part {
	struct part_reader reader;
	ARRAY(struct mem_sample) samples;
	size_t next;

	/* Of control flow, which is decoded ahead on all workers. */
	struct arena contexts; /* of @samples; those of @ahead are still the reader's */
	ARRAY(struct mem_sample) ahead;
	bool is_ahead;
};

struct heap_entry {
	uint64_t time_ns; /* of the part's next sample */
	uint64_t offset;
	struct open_part *part;
};

/* One wide comparison has no branch, which the interleaving of CPUs would make unpredictable. */
#define PRECEDES(a, b)                                                        \
	(__extension__((unsigned __int128)(a)->time_ns << 64 | (a)->offset) < \
	 __extension__((unsigned __int128)(b)->time_ns << 64 | (b)->offset))

static int compare_starts(const void *left, const void *right)
{
	const struct part_start *a = left, *b = right;

	return PRECEDES(b, a) - PRECEDES(a, b);
}

static bool refill(struct open_part *part, struct error *err)
{
	size_t count;

	part->next = part->samples.count = 0;
	do {
		ARRAY_RESERVE(&part->samples, part->samples.count + SAMPLE_BATCH);
		if (!part_reader_next(&part->reader, part->samples.items + part->samples.count,
				      &count, err))
			return false;
		part->samples.count += count;
	} while (count && !part->reader.is_aux);
	sort_by_key(part->samples.items, part->samples.count, sizeof(struct mem_sample));
	return true;
}

static bool decode_ahead(void *context, unsigned worker UNUSED, size_t job, struct error *err)
{
	const struct merge *merge = context;
	struct open_part *part = merge->behind.items[job];
	size_t wanted = MIN(AHEAD_TOTAL / merge->heap.count, AHEAD_MAX), count;

	part->ahead.count = 0;
	part->is_ahead = true;
	do {
		ARRAY_RESERVE(&part->ahead, part->ahead.count + SAMPLE_BATCH);
		if (!part_reader_next(&part->reader, part->ahead.items + part->ahead.count, &count,
				      err))
			return false;
		part->ahead.count += count;
	} while (count && part->ahead.count < wanted);
	return true;
}

/* Streams move through time together, so when one runs out the others soon will. */
static bool refill_flow(struct merge *merge, struct open_part *part, struct error *err)
{
	const struct workers workers = { merge->model->recording->workers.count };

	merge->behind.count = 0;
	ARRAY_FOR_EACH(open, &merge->heap)
		if (!part->is_ahead && open->part->reader.is_aux && !open->part->is_ahead)
			ARRAY_PUSH(&merge->behind, open->part);
	if (!workers_run(&workers, NULL, merge->behind.count, decode_ahead, merge, err))
		return false;
	ARRAY_PUSH(&merge->filling->contexts, part->contexts);
	part->contexts = part->reader.contexts;
	part->reader.contexts = (struct arena){ 0 };
	ARRAY_RESERVE(&part->samples, part->ahead.count);
	memcpy(part->samples.items, part->ahead.items,
	       part->ahead.count * sizeof(struct mem_sample));
	part->samples.count = part->ahead.count;
	part->next = part->is_ahead = 0;
	return true;
}

static inline void sift_down(struct merge *merge)
{
	struct heap_entry *heap = merge->heap.items, moving = heap[0];
	size_t at = 0, count = merge->heap.count;

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count)
			child += PRECEDES(&heap[child + 1], &heap[child]);
		if (!PRECEDES(&heap[child], &moving))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static void retire_top(struct merge *merge)
{
	struct open_part *top = merge->heap.items[0].part;

	part_reader_end(&top->reader);
	aux_counts_add(&merge->model->aux_counts, &top->reader.aux_counts);
	top->reader.aux_counts = (struct aux_counts){ 0 };
	ARRAY_PUSH(&merge->filling->ended, top);
	merge->heap.items[0] = merge->heap.items[--merge->heap.count];
}

/* Puts the top part in its place after its next sample changed, or retires it. */
static inline bool settle_top(struct merge *merge, struct error *err)
{
	struct open_part *top = merge->heap.items[0].part;

	if (UNLIKELY(top->next == top->samples.count) &&
	    !(top->reader.is_aux && merge->follows_flow ? refill_flow(merge, top, err) :
							  refill(top, err)))
		return false;
	if (top->samples.count)
		merge->heap.items[0].time_ns = top->samples.items[top->next].time_ns;
	else
		retire_top(merge);
	sift_down(merge);
	return true;
}

/* The part precedes all that are open, so it goes to the top. */
static bool open_next(struct merge *merge, struct error *err)
{
	const struct part_start *start = &merge->starts[merge->opened++];
	struct open_part *part = merge->spare.count ? merge->spare.items[--merge->spare.count] :
						      xcalloc(1, sizeof(*part));

	part->reader.recording = merge->model->recording;
	part->reader.parser = merge->model->parser;
	part->reader.wants_callers = merge->model->wants_callers;
	ARRAY_PUSH(&merge->heap, (struct heap_entry){ 0 });
	for (size_t at = merge->heap.count - 1; at; at = (at - 1) / 2)
		merge->heap.items[at] = merge->heap.items[(at - 1) / 2];
	merge->heap.items[0] = (struct heap_entry){ start->time_ns, start->offset, part };
	return part_reader_start(&part->reader, start->part, err) && settle_top(merge, err);
}

static bool take_top(struct merge *merge, struct error *err)
{
	struct open_part *top = merge->heap.items[0].part;
	const struct mem_sample *sample = &top->samples.items[top->next++];

	if (UNLIKELY(merge->skipped < merge->model->recording->itrace.skip) && top->reader.is_aux &&
	    sample->event != EVENT_TRACE_GAP)
		merge->skipped++;
	else
		merge->filling->samples.items[merge->filling->samples.count++] = *sample;
	return settle_top(merge, err);
}

static bool next_part_is_due(const struct merge *merge)
{
	return merge->opened < merge->part_count &&
	       (!merge->heap.count || PRECEDES(&merge->starts[merge->opened], merge->heap.items));
}

static bool has_ended(const struct merge *merge)
{
	return merge->opened == merge->part_count && !merge->heap.count;
}

static void empty_batch(struct merge *merge, struct merged_batch *batch)
{
	ARRAY_FOR_EACH(part, &batch->ended)
		ARRAY_PUSH(&merge->spare, *part);
	ARRAY_FOR_EACH(contexts, &batch->contexts)
		arena_fini(contexts);
	batch->samples.count = batch->ended.count = batch->contexts.count = 0;
}

static bool fill_batch(void *context, const struct buffer *nothing UNUSED, struct error *err)
{
	struct merge *merge = context;
	struct merged_batch *batch = merge->filling;

	empty_batch(merge, batch);
	ARRAY_RESERVE(&batch->samples, BATCH_SAMPLES);
	/* Counting steps, not samples, bounds the contexts of those that are skipped too. */
	for (size_t step = 0;
	     step < BATCH_SAMPLES && batch->ended.count < BATCH_ENDED_PARTS && !has_ended(merge);
	     step++)
		if (!(next_part_is_due(merge) ? open_next(merge, err) : take_top(merge, err)))
			return false;
	locator_apply(merge->locator, batch->samples.items, batch->samples.count);
	batch->parts_opened = merge->opened;
	return true;
}

static bool begin(struct merge *merge, struct error *err)
{
	qsort(merge->starts, merge->part_count, sizeof(*merge->starts), compare_starts);
	merge->filling = merge->batches;
	merge->filler = (struct relay){ fill_batch, merge };
	if (!fill_batch(merge, NULL, err))
		return false;
	/* Decoding control flow takes all workers, and shares the notes with the caller. */
	if (!has_ended(merge) && !merge->follows_flow && merge->model->recording->workers.count > 1)
		relay_start(&merge->filler);
	return true;
}

bool merge_next(struct merge *merge, struct merged_batch **batch, struct error *err)
{
	struct buffer nothing = { 0 };

	if (!(merge->filler.consume ? relay_wait(&merge->filler, err) : begin(merge, err)))
		return false;
	*batch = merge->filling;
	merge->filling = has_ended(merge) ? NULL : &merge->batches[*batch == merge->batches];
	return !merge->filling || relay_give(&merge->filler, &nothing, err);
}

static void free_part(struct open_part *part)
{
	part_reader_fini(&part->reader);
	ARRAY_FREE(&part->samples);
	ARRAY_FREE(&part->ahead);
	arena_fini(&part->contexts);
	free(part);
}

void merge_fini(struct merge *merge)
{
	relay_fini(&merge->filler);
	for (size_t i = 0; i < COUNT_OF(merge->batches); i++) {
		empty_batch(merge, &merge->batches[i]);
		ARRAY_FREE(&merge->batches[i].samples);
		ARRAY_FREE(&merge->batches[i].ended);
		ARRAY_FREE(&merge->batches[i].contexts);
	}
	ARRAY_FOR_EACH(entry, &merge->heap)
		free_part(entry->part);
	ARRAY_FOR_EACH(part, &merge->spare)
		free_part(*part);
	ARRAY_FREE(&merge->heap);
	ARRAY_FREE(&merge->spare);
	ARRAY_FREE(&merge->behind);
	free(merge->starts);
}
