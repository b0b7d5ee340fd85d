// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/scan.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/base/sort.h"
#include "util/sample/locator.h"
#include "util/sample/part_reader.h"

/* What one thread of a scan works with. */
struct scanner {
	const struct scan *scan;
	unsigned worker;
	struct sample_parser parser;
	struct part_reader reader;
	struct locator locator;
	struct mem_sample batch[SAMPLE_BATCH];
};

/* A scan's scanners, each made by its own thread on first use. */
struct scanners {
	struct recording *recording;
	const struct scan *scan;
	struct scanner *of_worker[WORKERS_MAX];
};

static struct scanner *scanners_get(struct scanners *scanners, unsigned worker)
{
	const struct recording *recording = scanners->recording;
	struct scanner *scanner = scanners->of_worker[worker];

	if (scanner)
		return scanner;
	scanner = xcalloc(1, sizeof(*scanner));
	scanner->scan = scanners->scan;
	scanner->worker = worker;
	sample_parser_init(&scanner->parser, &recording->file.events);
	scanner->parser.presumes = recording->presumes;
	scanner->reader.recording = recording;
	scanner->reader.parser = &scanner->parser;
	scanner->locator.timeline = recording->machine.timeline;
	return scanners->of_worker[worker] = scanner;
}

/* Preselects, locates and filters the first @count samples of the batch, and hands them on. */
static bool scanner_deliver(struct scanner *scanner, size_t count, struct error *err)
{
	const struct sample_filter *filter = &scanner->reader.recording->filter;
	const struct scan *scan = scanner->scan;

	if (scan->preselect)
		count = scan->preselect(scan->context, scanner->batch, count);
	locator_apply(&scanner->locator, scanner->batch, count);
	if (filter->apply && count)
		count = filter->apply(filter->context, scanner->worker, scanner->batch, count);
	return !count || scan->consume(scan->context, scanner->worker, scanner->batch, count, err);
}

static void warn_of_damage(const struct scanners *scanners)
{
	const struct recording *recording = scanners->recording;
	struct aux_counts aux = { 0 };
	uint64_t unusable = 0;

	for (int worker = 0; worker < WORKERS_MAX; worker++) {
		const struct scanner *scanner = scanners->of_worker[worker];

		if (!scanner)
			continue;
		unusable += scanner->parser.unusable;
		aux.records += scanner->reader.aux_counts.records;
		aux.damaged += scanner->reader.aux_counts.damaged;
	}
	if (unusable)
		notes_warn(recording->notes,
			   "%" PRIu64
			   " samples are damaged or of no known event, and are left out.",
			   unusable);
	if (aux.damaged)
		notes_warn(recording->notes,
			   "The %s trace is damaged in %" PRIu64
			   " place%s; the records there are left out.",
			   recording->decoder->name, aux.damaged, aux.damaged == 1 ? "" : "s");
	if (recording->trace && recording->decoder->conclude)
		recording->decoder->conclude(recording->trace, &aux, recording->notes);
}

/* After a whole scan: the first one's damage becomes warnings, and a changed file an error. */
static bool scanners_conclude(struct scanners *scanners, struct error *err)
{
	if (!perfdata_check_unchanged(&scanners->recording->file, err))
		return false;
	if (!scanners->recording->scanned)
		warn_of_damage(scanners);
	scanners->recording->scanned = true;
	return true;
}

static void scanners_fini(struct scanners *scanners)
{
	for (int worker = 0; worker < WORKERS_MAX; worker++) {
		struct scanner *scanner = scanners->of_worker[worker];

		if (!scanner)
			continue;
		part_reader_fini(&scanner->reader);
		sample_parser_fini(&scanner->parser);
		free(scanner);
	}
}

/*
 * The ordered scan is a merge of the parts. A first pass finds each part's earliest time, and a
 * part is opened only when the merge reaches that time, so about one is open for each CPU. A run of
 * records is sorted whole; a trace is in order already, and is read a batch at a time.
 *
 * Of parts with the times {1, 4}, {2, 3} and {9}, the third is opened after both others have ended.
 */
struct rank {
	uint64_t time_ns;
	uint64_t offset; /* in the file */
};

struct waiting_part {
	struct rank rank;
	size_t part;
};

struct open_part {
	struct rank rank; /* of its next sample */
	struct part_reader reader;
	ARRAY(struct mem_sample) samples;
	size_t next;
};

struct merge {
	struct scanners scanners;
	struct scanner *scanner;
	struct waiting_part *waiting;
	size_t part_count, opened;
	ARRAY(struct open_part *) heap;
	ARRAY(struct open_part *) spare;
	size_t batched;
	uint64_t to_skip;
};

static void free_part(struct open_part *part)
{
	part_reader_fini(&part->reader);
	ARRAY_FREE(&part->samples);
	free(part);
}

static void merge_fini(struct merge *merge)
{
	ARRAY_FOR_EACH(part, &merge->heap)
		free_part(*part);
	ARRAY_FOR_EACH(part, &merge->spare)
		free_part(*part);
	ARRAY_FREE(&merge->heap);
	ARRAY_FREE(&merge->spare);
	free(merge->waiting);
	scanners_fini(&merge->scanners);
}

static bool precedes(struct rank a, struct rank b)
{
	return a.time_ns != b.time_ns ? a.time_ns < b.time_ns : a.offset < b.offset;
}

static int compare_waiting(const void *left, const void *right)
{
	const struct waiting_part *a = left, *b = right;

	return precedes(b->rank, a->rank) - precedes(a->rank, b->rank);
}

static bool find_earliest(void *context, unsigned worker, size_t part, struct error *err)
{
	struct merge *merge = context;
	struct scanner *scanner = scanners_get(&merge->scanners, worker);
	struct rank rank = { TIME_UNKNOWN, recording_part_offset(merge->scanners.recording, part) };
	size_t count;

	if (!part_reader_start(&scanner->reader, part, err))
		return false;
	do {
		if (!part_reader_next(&scanner->reader, scanner->batch, &count, err))
			return false;
		for (size_t i = 0; i < count; i++)
			rank.time_ns = MIN(rank.time_ns, scanner->batch[i].time_ns);
	} while (count && !scanner->reader.is_aux);
	/* Damage is counted when the merge reads the part again. */
	scanner->parser.unusable = 0;
	scanner->reader.aux_counts = (struct aux_counts){ 0 };
	merge->waiting[part] = (struct waiting_part){ rank, part };
	return true;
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

static void sift_down(struct merge *merge)
{
	struct open_part **heap = merge->heap.items, *moving = heap[0];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < merge->heap.count; at = child) {
		child += child + 1 < merge->heap.count &&
			 precedes(heap[child + 1]->rank, heap[child]->rank);
		if (!precedes(heap[child]->rank, moving->rank))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static bool flush(struct merge *merge, struct error *err)
{
	size_t count = merge->batched;

	merge->batched = 0;
	return scanner_deliver(merge->scanner, count, err);
}

/* Puts the top part in its place after its next sample changed, or retires it. */
static bool settle_top(struct merge *merge, struct error *err)
{
	struct open_part *top = merge->heap.items[0];

	if (top->next == top->samples.count && !refill(top, err))
		return false;
	if (top->samples.count) {
		top->rank.time_ns = top->samples.items[top->next].time_ns;
	} else {
		merge->scanner->reader.aux_counts.records += top->reader.aux_counts.records;
		merge->scanner->reader.aux_counts.damaged += top->reader.aux_counts.damaged;
		top->reader.aux_counts = (struct aux_counts){ 0 };
		ARRAY_PUSH(&merge->spare, top);
		merge->heap.items[0] = merge->heap.items[--merge->heap.count];
	}
	sift_down(merge);
	return true;
}

/* The part precedes all that are open, so it goes to the top. */
static bool open_next(struct merge *merge, struct error *err)
{
	const struct recording *recording = merge->scanners.recording;
	const struct waiting_part *waiting = &merge->waiting[merge->opened++];
	struct open_part *part = merge->spare.count ? merge->spare.items[--merge->spare.count] :
						      xcalloc(1, sizeof(*part));

	part->rank = waiting->rank;
	part->reader.recording = recording;
	part->reader.parser = &merge->scanner->parser;
	ARRAY_PUSH(&merge->heap, part);
	for (size_t at = merge->heap.count - 1; at; at = (at - 1) / 2)
		merge->heap.items[at] = merge->heap.items[(at - 1) / 2];
	merge->heap.items[0] = part;
	if (!progress_update(recording->workers.progress, merge->scanners.scan->stage,
			     merge->opened, merge->part_count))
		return error_set(err, "interrupted");
	/* Batched samples may point into the bytes that a spare part is about to replace. */
	return flush(merge, err) && part_reader_start(&part->reader, waiting->part, err) &&
	       settle_top(merge, err);
}

static bool take_top(struct merge *merge, struct error *err)
{
	struct open_part *top = merge->heap.items[0];
	const struct mem_sample *sample = &top->samples.items[top->next++];

	if (merge->to_skip && top->reader.is_aux)
		merge->to_skip--;
	else
		merge->scanner->batch[merge->batched++] = *sample;
	return (merge->batched < SAMPLE_BATCH || flush(merge, err)) && settle_top(merge, err);
}

static bool next_part_is_due(const struct merge *merge)
{
	return merge->opened < merge->part_count &&
	       (!merge->heap.count ||
		precedes(merge->waiting[merge->opened].rank, merge->heap.items[0]->rank));
}

bool scan_ordered(struct recording *recording, const struct scan *scan, struct error *err)
{
	SCOPED(merge) merge = { .scanners = { recording, scan },
				.part_count = recording_part_count(recording),
				.to_skip = recording->itrace.skip };

	merge.waiting = xcalloc(merge.part_count, sizeof(*merge.waiting));
	merge.scanner = scanners_get(&merge.scanners, 0);
	if (!workers_run(&recording->workers, "Ordering", merge.part_count, find_earliest, &merge,
			 err))
		return false;
	qsort(merge.waiting, merge.part_count, sizeof(*merge.waiting), compare_waiting);
	while (merge.opened < merge.part_count || merge.heap.count)
		if (!(next_part_is_due(&merge) ? open_next(&merge, err) : take_top(&merge, err)))
			return false;
	return flush(&merge, err) && scanners_conclude(&merge.scanners, err);
}

static bool scan_part(void *context, unsigned worker, size_t part, struct error *err)
{
	struct scanner *scanner = scanners_get(context, worker);
	size_t count;

	scanner->parser.sieve = scanner->scan->sieve;
	if (!part_reader_start(&scanner->reader, part, err))
		return false;
	do {
		if (!part_reader_next(&scanner->reader, scanner->batch, &count, err) ||
		    !scanner_deliver(scanner, count, err))
			return false;
	} while (count);
	return true;
}

bool scan_parallel(struct recording *recording, const struct scan *scan, struct error *err)
{
	SCOPED(scanners) scanners = { .recording = recording, .scan = scan };

	/* Only time order tells which samples come first. */
	if (recording->itrace.skip)
		return scan_ordered(recording, scan, err);
	return workers_run(&recording->workers, scan->stage, recording_part_count(recording),
			   scan_part, &scanners, err) &&
	       scanners_conclude(&scanners, err);
}
