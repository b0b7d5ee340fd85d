// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/scan.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/sample/locator.h"
#include "util/sample/merge.h"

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

static size_t preselect(const struct scan *scan, struct mem_sample *samples, size_t count)
{
	return scan->preselect ? scan->preselect(scan->context, samples, count) : count;
}

/* Filters up to SAMPLE_BATCH located samples, and hands them on. */
static bool scanner_deliver(struct scanner *scanner, struct mem_sample *samples, size_t count,
			    struct error *err)
{
	const struct sample_filter *filter = &scanner->reader.recording->filter;
	const struct scan *scan = scanner->scan;

	if (filter->apply && count)
		count = filter->apply(filter->context, scanner->worker, samples, count);
	return !count || scan->consume(scan->context, scanner->worker, samples, count, err);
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

struct part_survey {
	struct scanners *scanners;
	struct part_start *starts;
};

static bool find_start(void *context, unsigned worker, size_t part, struct error *err)
{
	const struct part_survey *survey = context;
	struct scanner *scanner = scanners_get(survey->scanners, worker);
	uint64_t time_ns = TIME_UNKNOWN;
	size_t count;

	if (!part_reader_start(&scanner->reader, part, err))
		return false;
	do {
		if (!part_reader_next(&scanner->reader, scanner->batch, &count, err))
			return false;
		for (size_t i = 0; i < count; i++)
			time_ns = MIN(time_ns, scanner->batch[i].time_ns);
	} while (count && !scanner->reader.is_aux);
	arena_fini(&scanner->reader.contexts);
	part_reader_end(&scanner->reader);
	/* Damage is counted when the merge reads the part again. */
	scanner->parser.unusable = 0;
	scanner->reader.aux_counts = (struct aux_counts){ 0 };
	survey->starts[part] = (struct part_start){
		time_ns, recording_part_offset(survey->scanners->recording, part), part
	};
	return true;
}

static bool deliver_gap(const struct scan *scan, const struct mem_sample *sample, struct error *err)
{
	const struct trace_gap gap = { sample->time_ns == TIME_UNKNOWN ? 0 : sample->time_ns,
				       sample->ip,
				       sample->cpu,
				       sample->pid,
				       sample->tid,
				       sample->weight,
				       trace_gap_text(sample->weight) };

	return !scan->take_gap || scan->take_gap(scan->context, &gap, err);
}

static bool deliver_merged(struct scanner *scanner, const struct merged_batch *batch,
			   bool may_have_gaps, struct error *err)
{
	for (size_t first = 0, end; first < batch->samples.count; first = end) {
		struct mem_sample *samples = batch->samples.items;
		size_t limit = MIN(first + SAMPLE_BATCH, batch->samples.count);

		end = may_have_gaps ? first : limit;
		while (end < limit && samples[end].event != EVENT_TRACE_GAP)
			end++;
		if (!scanner_deliver(scanner, samples + first,
				     preselect(scanner->scan, samples + first, end - first), err) ||
		    (end < limit && !deliver_gap(scanner->scan, &samples[end++], err)))
			return false;
	}
	return true;
}

static bool deliver_in_order(struct scanners *scanners, struct error *err)
{
	const struct recording *recording = scanners->recording;
	struct scanner *scanner = scanners_get(scanners, 0);
	size_t parts = recording_part_count(recording);
	SCOPED(merge) merge = { &scanner->reader, &scanner->locator,
				scanners->aux_flags & AUX_FOLLOWS_FLOW,
				xcalloc(parts, sizeof(*merge.starts)), parts };
	struct merged_batch *batch;

	if (!workers_run(&recording->workers, "Ordering", parts, find_start,
			 &(struct part_survey){ scanners, merge.starts }, err))
		return false;
	while (merge_next(&merge, &batch, err)) {
		if (!batch)
			return true;
		if (!progress_update(recording->workers.progress, scanner->scan->stage,
				     batch->parts_opened, parts))
			return error_set(err, "interrupted");
		if (!deliver_merged(scanner, batch, merge.follows_flow, err))
			return false;
	}
	return false;
}

bool scan_ordered(struct recording *recording, const struct scan *scan, struct error *err)
{
	SCOPED(scanners) scanners = { .recording = recording, .scan = scan };

	return scanners_prepare(&scanners, err) && deliver_in_order(&scanners, err) &&
	       scanners_conclude(&scanners, err);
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
		if (!part_reader_next(&scanner->reader, scanner->batch, &count, err))
			return false;
		size_t kept = scanners->aux_flags & AUX_FOLLOWS_FLOW ?
				      drop_gaps(scanner->batch, count) :
				      count;

		kept = preselect(scanner->scan, scanner->batch, kept);
		locator_apply(&scanner->locator, scanner->batch, kept);
		if (!scanner_deliver(scanner, scanner->batch, kept, err))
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
