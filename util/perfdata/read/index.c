// SPDX-License-Identifier: GPL-2.0-only
/*
 * A record's start is known only from the size of the one before it, so a plain walk would read all
 * samples on one thread. Instead the data is cut into segments, and each is walked in parallel from
 * a guessed first record. The results are joined in order: a segment counts only if the walk before
 * it ended exactly at its guess, and is otherwise walked again from the right place.
 *
 * Say records start at bytes 0, 40, 80 and 120, and the second segment begins at 64. A guess of 80
 * is confirmed, since the first walk ends there. A guess of 72, where a sample's fields happen to
 * look like record headers, is not: it costs a second walk, but never changes the result.
 */
#include "util/perfdata/read/index.h"

#include <assert.h>
#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/perfdata/limits.h"
#include "util/perfdata/record.h"
#include "util/perfdata/record_names.h"

enum {
	SEGMENT_SIZE = 2 << 20,
	FIRST_SEGMENT_SIZE = 64 << 10, /* walked alone, to see whether the file has AUX data */
	/* A window stays in the second-level cache between the kernel's copy and our reading. */
	LARGEST_WINDOW = 256 << 10,
	/* Each new page of a buffer faults, which a small file has too few windows to repay. */
	SMALL_DATA_SIZE = 4 << 20,
	/* After an AUX payload, the next one usually follows within a few records. */
	SMALLEST_WINDOW = 1 << 10,
	CONVINCING_RECORDS = 8,
	/* There is one for each sample, so they are not side-band. */
	DEFERRED_CALLCHAIN = 22,
};

enum segment_stop {
	SEGMENT_NOT_WALKED,
	SEGMENT_WHOLE,
	SEGMENT_CUT_SHORT, /* the data ends inside the record at found.end */
	SEGMENT_DAMAGED, /* there is no record at found.end */
};

struct segment {
	uint64_t start; /* of its first record */
	uint64_t limit; /* it holds the records that start before this */
	enum segment_stop stop;
	struct index found;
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

/* @scratch is a buffer that the caller keeps between walks. */
static bool segment_walk(struct segment *segment, const struct perfdata *file,
			 struct buffer *scratch, struct error *err)
{
	const size_t largest = file->data.size < SMALL_DATA_SIZE ? RECORD_MAX_SIZE : LARGEST_WINDOW;
	size_t wanted = SMALLEST_WINDOW;

	segment->stop = SEGMENT_WHOLE;
	segment->found.end = segment->start;
	while (segment->stop == SEGMENT_WHOLE && segment->found.end < segment->limit) {
		uint64_t at = segment->found.end;
		struct cursor window;

		if (!read_window(file, at, MIN(wanted, segment->limit - at + RECORD_MAX_SIZE),
				 scratch, &window, err))
			return false;
		bool met_payload = walk_window(segment, file, window);

		if (segment->found.end == at && wanted == largest)
			segment->stop = why_stuck(window);
		wanted = met_payload ? SMALLEST_WINDOW : MIN(16 * wanted, largest);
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

/* Moves segment->start on to what looks like a record. Only the walk before it can confirm that. */
static bool segment_guess_start(struct segment *segment, const struct perfdata *file,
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

static const char stage[] = "Indexing";

struct indexer {
	const struct perfdata *file;
	ARRAY(struct segment) segments;
	struct buffer scratch[WORKERS_MAX];
};

static void indexer_fini(struct indexer *indexer)
{
	ARRAY_FOR_EACH(segment, &indexer->segments)
		index_fini(&segment->found);
	ARRAY_FREE(&indexer->segments);
	for (int i = 0; i < WORKERS_MAX; i++)
		buffer_fini(&indexer->scratch[i]);
}

static void plan_segments(struct indexer *indexer)
{
	uint64_t start = indexer->file->data.offset, end = start + indexer->file->data.size;

	for (uint64_t size = FIRST_SEGMENT_SIZE; start < end; start += size, size = SEGMENT_SIZE)
		ARRAY_PUSH(&indexer->segments,
			   (struct segment){ .start = start, .limit = MIN(start + size, end) });
}

static bool walk_from_guess(void *context, unsigned worker, size_t job, struct error *err)
{
	struct indexer *indexer = context;
	struct segment *segment = &indexer->segments.items[job + 1];

	return !segment_guess_start(segment, indexer->file, &indexer->scratch[worker]) ||
	       segment_walk(segment, indexer->file, &indexer->scratch[worker], err);
}

static void absorb(struct index *index, struct index *more)
{
	for (int type = 0; type < RECORD_TYPE_LIMIT; type++)
		index->record_counts[type] += more->record_counts[type];
	ARRAY_FOR_EACH(run, &more->sample_runs)
		ARRAY_PUSH(&index->sample_runs, *run);
	ARRAY_FOR_EACH(chunk, &more->aux_chunks)
		ARRAY_PUSH(&index->aux_chunks, *chunk);
	buffer_add(&index->side_band, more->side_band.bytes, more->side_band.size);
	index->end = more->end;
	index_fini(more);
}

/* These are the records that take up memory for as long as the recording is open. */
static bool check_limits(const struct index *index, struct error *err)
{
	const uint64_t *counts = index->record_counts;

	return limit_check(counts[PERF_RECORD_MMAP] + counts[PERF_RECORD_MMAP2], LIMIT_KEPT_RECORDS,
			   "mappings", err) &&
	       limit_check(counts[PERF_RECORD_FORK] + counts[PERF_RECORD_COMM], LIMIT_KEPT_RECORDS,
			   "new or renamed threads", err) &&
	       limit_check(counts[RECORD_AUXTRACE], LIMIT_KEPT_RECORDS, "AUXTRACE records", err);
}

static bool append_segment(struct index *index, struct indexer *indexer, struct segment *segment,
			   struct error *err)
{
	if (segment->stop == SEGMENT_NOT_WALKED || segment->start != index->end) {
		index_fini(&segment->found);
		segment->start = index->end;
		if (!segment_walk(segment, indexer->file, &indexer->scratch[0], err))
			return false;
	}
	assert(segment->start == index->end && segment->found.end >= index->end);
	absorb(index, &segment->found);
	return check_limits(index, err);
}

static void warn_of_stop(const struct index *index, const struct perfdata *file,
			 enum segment_stop stop, struct notes *notes)
{
	if (stop == SEGMENT_CUT_SHORT)
		notes_warn(notes,
			   "%s is cut short inside a record; the records before it are used.",
			   file->name);
	else
		notes_warn(notes,
			   "%s is damaged: there is no record at byte %" PRIu64
			   " of its data, so the %" PRIu64 " bytes from there on are left out.",
			   file->name, index->end - file->data.offset,
			   file->data.offset + file->data.size - index->end);
}

/* Other recorders, such as simpleperf and hiperf, have record and feature numbers of their own. */
static void remark_on_unknown(const struct index *index, const struct perfdata *file,
			      struct notes *notes)
{
	SCOPED(buffer) what = { 0 };
	uint64_t records = 0, features = 0;

	for (unsigned type = 0; type < RECORD_TYPE_LIMIT; type++)
		records += record_type_name(type) ? 0 : index->record_counts[type];
	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++)
		features += file->features.sections[feature].size && !feature_name(feature);
	if (records)
		buffer_printf(&what, "%" PRIu64 " record%s", records, records == 1 ? "" : "s");
	if (features)
		buffer_printf(&what, "%s%" PRIu64 " header section%s", records ? " and " : "",
			      features, features == 1 ? "" : "s");
	if (what.size)
		notes_remark(notes,
			     "Skipped %s of unknown kinds in %s: another recorder or a newer perf "
			     "wrote it.",
			     buffer_text(&what), file->name);
}

/* AUX payloads are stepped over unread, which is quick, and would mislead the guesses. */
static bool worth_guessing(const struct index *so_far, const struct workers *workers)
{
	return workers->count > 1 && !so_far->record_counts[RECORD_AUXTRACE_INFO] &&
	       !so_far->record_counts[RECORD_AUXTRACE];
}

bool index_build(struct index *index, const struct perfdata *file, const struct workers *workers,
		 struct notes *notes, struct error *err)
{
	SCOPED(indexer) indexer = { .file = file };

	index->end = file->data.offset;
	plan_segments(&indexer);
	for (size_t i = 0, count = indexer.segments.count; i < count; i++) {
		struct segment *segment = &indexer.segments.items[i];

		if (i == 1 && worth_guessing(index, workers) &&
		    !workers_run(workers, stage, count - 1, walk_from_guess, &indexer, err))
			return false;
		if (segment->stop == SEGMENT_NOT_WALKED &&
		    !progress_update(workers->progress, stage, i, count))
			return error_set(err, "interrupted");
		if (!append_segment(index, &indexer, segment, err))
			return false;
		if (segment->stop != SEGMENT_WHOLE) {
			warn_of_stop(index, file, segment->stop, notes);
			break;
		}
	}
	if (index->record_counts[RECORD_COMPRESSED] || index->record_counts[RECORD_COMPRESSED2])
		notes_warn(
			notes,
			"%s has compressed records that its header does not announce; they are left out.",
			file->name);
	remark_on_unknown(index, file, notes);
	return true;
}

void index_fini(struct index *index)
{
	ARRAY_FREE(&index->sample_runs);
	ARRAY_FREE(&index->aux_chunks);
	buffer_fini(&index->side_band);
	*index = (struct index){ 0 };
}
