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
	unsigned aux_flags; /* enum aux_scan_flag */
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
	scanner->reader.wants_callers = scanners->scan->callers;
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

static void warn_of_gaps(const struct recording *recording, const struct aux_counts *aux)
{
	const struct first_gap *first = &aux->first_gap;
	SCOPED(buffer) place = { 0 };

	if (first->ip)
		buffer_printf(&place, "at %#" PRIx64 " in %s, ", first->ip,
			      first->mapping ? first->mapping->backing->path : "unmapped memory");
	notes_warn(recording->notes,
		   "The control flow has %" PRIu64
		   " gap%s, which 'memprof script --itrace=e' lists. "
		   "The first is %sin thread %d: %s.",
		   aux->gaps, aux->gaps == 1 ? "" : "s", buffer_text(&place), first->tid,
		   trace_gap_text(first->cause));
}

static void warn_of_damage(const struct recording *recording, uint64_t unusable,
			   const struct aux_counts *aux)
{
	if (unusable)
		notes_warn(recording->notes,
			   "%" PRIu64
			   " samples are damaged or of no known event, and are left out.",
			   unusable);
	if (aux->damaged)
		notes_warn(recording->notes,
			   "The %s trace is damaged in %" PRIu64
			   " place%s; the records there are left out.",
			   recording->decoder->name, aux->damaged, aux->damaged == 1 ? "" : "s");
}

/* After a whole scan: damage and gaps become warnings, once, and a changed file an error. */
static bool scanners_conclude(struct scanners *scanners, struct error *err)
{
	struct recording *recording = scanners->recording;
	struct aux_counts aux = { 0 };
	uint64_t unusable = 0;

	if (!perfdata_check_unchanged(&recording->file, err))
		return false;
	for (int worker = 0; worker < WORKERS_MAX; worker++) {
		const struct scanner *scanner = scanners->of_worker[worker];

		if (scanner) {
			unusable += scanner->parser.unusable;
			aux_counts_add(&aux, &scanner->reader.aux_counts);
		}
	}
	if (!recording->scanned)
		warn_of_damage(recording, unusable, &aux);
	if (aux.gaps)
		warn_of_gaps(recording, &aux);
	if (recording->trace && recording->decoder->conclude &&
	    (!recording->scanned || scanners->aux_flags & AUX_FOLLOWS_FLOW))
		recording->decoder->conclude(recording->trace, &aux, recording->notes);
	recording->scanned = true;
	return true;
}

static bool survey_run(void *context, unsigned worker, size_t run, struct error *err)
{
	struct scanner *scanner = scanners_get(context, worker);
	struct part_reader *reader = &scanner->reader;
	size_t count;

	reader->surveys = true;
	bool done =
		part_reader_start(reader, reader->recording->index.sample_runs.count + run, err) &&
		part_reader_next(reader, scanner->batch, &count, err);

	part_reader_end(reader);
	reader->surveys = false;
	reader->aux_counts = (struct aux_counts){ 0 };
	return done;
}

static bool scanners_prepare(struct scanners *scanners, struct error *err)
{
	const struct recording *recording = scanners->recording;

	if (recording->trace && recording->decoder->plan_scan)
		scanners->aux_flags =
			recording->decoder->plan_scan(recording->trace, scanners->scan->callers);
	if (!(scanners->aux_flags & AUX_NEEDS_SURVEY))
		return true;
	if (!workers_run(&recording->workers, "Following threads", recording->aux_runs.list.count,
			 survey_run, scanners, err))
		return false;
	recording->decoder->end_survey(recording->trace);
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
enum {
	AHEAD_TOTAL = 1 << 16, /* samples, over all open parts */
	AHEAD_MAX = 4096, /* of one part; enough to repay the start of a thread */
};

struct rank {
	uint64_t time_ns;
	uint64_t offset; /* in the file */
};

struct waiting_part {
	struct rank rank;
	size_t part;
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
	struct rank rank; /* of the part's next sample */
	struct open_part *part;
};

struct merge {
	struct scanners scanners;
	struct scanner *scanner;
	struct waiting_part *waiting;
	size_t part_count, opened;
	ARRAY(struct heap_entry) heap;
	ARRAY(struct open_part *) spare;
	ARRAY(struct open_part *) behind; /* those to decode ahead next */
	size_t batched;
	uint64_t to_skip;
};

static void free_part(struct open_part *part)
{
	part_reader_fini(&part->reader);
	ARRAY_FREE(&part->samples);
	ARRAY_FREE(&part->ahead);
	arena_fini(&part->contexts);
	free(part);
}

static void merge_fini(struct merge *merge)
{
	ARRAY_FOR_EACH(entry, &merge->heap)
		free_part(entry->part);
	ARRAY_FOR_EACH(part, &merge->spare)
		free_part(*part);
	ARRAY_FREE(&merge->heap);
	ARRAY_FREE(&merge->spare);
	ARRAY_FREE(&merge->behind);
	free(merge->waiting);
	scanners_fini(&merge->scanners);
}

/* One wide comparison has no branch, which the interleaving of CPUs would make unpredictable. */
static bool precedes(struct rank a, struct rank b)
{
	__extension__ typedef unsigned __int128 wide;

	return ((wide)a.time_ns << 64 | a.offset) < ((wide)b.time_ns << 64 | b.offset);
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
	arena_fini(&scanner->reader.contexts);
	part_reader_end(&scanner->reader);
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
	struct heap_entry *heap = merge->heap.items, moving = heap[0];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < merge->heap.count; at = child) {
		if (child + 1 < merge->heap.count)
			child += precedes(heap[child + 1].rank, heap[child].rank);
		if (!precedes(heap[child].rank, moving.rank))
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
	const struct workers workers = { merge->scanners.recording->workers.count };

	merge->behind.count = 0;
	ARRAY_FOR_EACH(open, &merge->heap)
		if (!part->is_ahead && open->part->reader.is_aux && !open->part->is_ahead)
			ARRAY_PUSH(&merge->behind, open->part);
	/* Batched samples may point into the contexts. */
	if (!flush(merge, err) ||
	    !workers_run(&workers, NULL, merge->behind.count, decode_ahead, merge, err))
		return false;
	arena_fini(&part->contexts);
	part->contexts = part->reader.contexts;
	part->reader.contexts = (struct arena){ 0 };
	ARRAY_RESERVE(&part->samples, part->ahead.count);
	memcpy(part->samples.items, part->ahead.items,
	       part->ahead.count * sizeof(struct mem_sample));
	part->samples.count = part->ahead.count;
	part->next = part->is_ahead = 0;
	return true;
}

/* Puts the top part in its place after its next sample changed, or retires it. */
static bool settle_top(struct merge *merge, struct error *err)
{
	struct open_part *top = merge->heap.items[0].part;
	bool is_flow = top->reader.is_aux && merge->scanners.aux_flags & AUX_FOLLOWS_FLOW;

	if (top->next == top->samples.count &&
	    !(is_flow ? refill_flow(merge, top, err) : refill(top, err)))
		return false;
	if (top->samples.count) {
		merge->heap.items[0].rank.time_ns = top->samples.items[top->next].time_ns;
	} else {
		part_reader_end(&top->reader);
		aux_counts_add(&merge->scanner->reader.aux_counts, &top->reader.aux_counts);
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

	part->reader.recording = recording;
	part->reader.parser = &merge->scanner->parser;
	part->reader.wants_callers = merge->scanners.scan->callers;
	ARRAY_PUSH(&merge->heap, (struct heap_entry){ 0 });
	for (size_t at = merge->heap.count - 1; at; at = (at - 1) / 2)
		merge->heap.items[at] = merge->heap.items[(at - 1) / 2];
	merge->heap.items[0] = (struct heap_entry){ waiting->rank, part };
	if (!progress_update(recording->workers.progress, merge->scanners.scan->stage,
			     merge->opened, merge->part_count))
		return error_set(err, "interrupted");
	/* Batched samples may point into the bytes that a spare part is about to replace. */
	return flush(merge, err) && part_reader_start(&part->reader, waiting->part, err) &&
	       settle_top(merge, err);
}

static bool deliver_gap(struct merge *merge, struct mem_sample sample, struct error *err)
{
	const struct scan *scan = merge->scanners.scan;

	locator_apply(&merge->scanner->locator, &sample, 1);
	const struct trace_gap gap = { sample.time_ns == TIME_UNKNOWN ? 0 : sample.time_ns,
				       sample.ip,
				       sample.cpu,
				       sample.pid,
				       sample.tid,
				       sample.weight,
				       trace_gap_text(sample.weight) };

	return !scan->take_gap || (flush(merge, err) && scan->take_gap(scan->context, &gap, err));
}

static bool take_top(struct merge *merge, struct error *err)
{
	struct open_part *top = merge->heap.items[0].part;
	const struct mem_sample *sample = &top->samples.items[top->next++];

	if (UNLIKELY(sample->event == EVENT_TRACE_GAP && top->reader.is_aux))
		return deliver_gap(merge, *sample, err) && settle_top(merge, err);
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
		precedes(merge->waiting[merge->opened].rank, merge->heap.items[0].rank));
}

bool scan_ordered(struct recording *recording, const struct scan *scan, struct error *err)
{
	SCOPED(merge) merge = { .scanners = { recording, scan },
				.part_count = recording_part_count(recording),
				.to_skip = recording->itrace.skip };

	merge.waiting = xcalloc(merge.part_count, sizeof(*merge.waiting));
	merge.scanner = scanners_get(&merge.scanners, 0);
	if (!scanners_prepare(&merge.scanners, err) ||
	    !workers_run(&recording->workers, "Ordering", merge.part_count, find_earliest, &merge,
			 err))
		return false;
	qsort(merge.waiting, merge.part_count, sizeof(*merge.waiting), compare_waiting);
	while (merge.opened < merge.part_count || merge.heap.count)
		if (!(next_part_is_due(&merge) ? open_next(&merge, err) : take_top(&merge, err)))
			return false;
	return flush(&merge, err) && scanners_conclude(&merge.scanners, err);
}

static size_t drop_gaps(struct mem_sample *samples, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (samples[i].event != EVENT_TRACE_GAP)
			samples[kept++] = samples[i];
	return kept;
}

static bool scan_part(void *context, unsigned worker, size_t part, struct error *err)
{
	const struct scanners *scanners = context;
	struct scanner *scanner = scanners_get(context, worker);
	size_t count;

	scanner->parser.sieve = scanner->scan->sieve;
	if (!part_reader_start(&scanner->reader, part, err))
		return false;
	do {
		if (!part_reader_next(&scanner->reader, scanner->batch, &count, err) ||
		    !scanner_deliver(scanner,
				     scanners->aux_flags & AUX_FOLLOWS_FLOW ?
					     drop_gaps(scanner->batch, count) :
					     count,
				     err))
			return false;
		arena_fini(&scanner->reader.contexts);
	} while (count);
	return true;
}

bool scan_parallel(struct recording *recording, const struct scan *scan, struct error *err)
{
	SCOPED(scanners) scanners = { .recording = recording, .scan = scan };

	/* Only time order tells which samples come first. */
	if (recording->itrace.skip)
		return scan_ordered(recording, scan, err);
	return scanners_prepare(&scanners, err) &&
	       workers_run(&recording->workers, scan->stage, recording_part_count(recording),
			   scan_part, &scanners, err) &&
	       scanners_conclude(&scanners, err);
}
