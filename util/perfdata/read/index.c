// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/index.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/perfdata/limits.h"
#include "util/perfdata/read/segment.h"

/*
 * A record's start is known only from the one before it, so a plain walk reads all samples on one
 * thread. Instead each segment guesses its first record, and counts only if the walk before it
 * ended exactly there; otherwise it is walked again from the right place.
 */
enum {
	SEGMENT_SIZE = 2 << 20,
	OPENING_SIZE = 64 << 10
};

static const char stage[] = "Indexing";

struct walk {
	const struct perfdata *file;
	ARRAY(struct segment) segments;
	struct buffer scratch[WORKERS_MAX];
};

static void walk_fini(struct walk *walk)
{
	ARRAY_FOR_EACH(segment, &walk->segments)
		index_fini(&segment->found);
	ARRAY_FREE(&walk->segments);
	for (int i = 0; i < WORKERS_MAX; i++)
		buffer_fini(&walk->scratch[i]);
}

static void plan_segments(struct walk *walk)
{
	uint64_t start = walk->file->data.offset, end = start + walk->file->data.size;

	for (uint64_t size = OPENING_SIZE; start < end; start += size, size = SEGMENT_SIZE)
		ARRAY_PUSH(&walk->segments,
			   (struct segment){ .start = start, .limit = MIN(start + size, end) });
}

static bool walk_from_guess(void *context, unsigned worker, size_t job, struct error *err)
{
	struct walk *walk = context;
	struct segment *segment = &walk->segments.items[job + 1];

	return !segment_guess_start(segment, walk->file, &walk->scratch[worker]) ||
	       segment_walk(segment, walk->file, &walk->scratch[worker], err);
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

static bool append_segment(struct index *index, struct walk *walk, struct segment *segment,
			   struct error *err)
{
	if (segment->stop == SEGMENT_NOT_WALKED || segment->start != index->end) {
		index_fini(&segment->found);
		segment->start = index->end;
		if (!segment_walk(segment, walk->file, &walk->scratch[0], err))
			return false;
	}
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

/* AUX payloads are stepped over unread, which is quick, and would mislead the guesses. */
static bool worth_guessing(const struct index *opening, const struct workers *workers)
{
	return workers->count > 1 && !opening->record_counts[RECORD_AUXTRACE_INFO] &&
	       !opening->record_counts[RECORD_AUXTRACE];
}

bool index_build(struct index *index, const struct perfdata *file, const struct workers *workers,
		 struct notes *notes, struct error *err)
{
	SCOPED(walk) walk = { .file = file };

	index->end = file->data.offset;
	plan_segments(&walk);
	for (size_t i = 0, count = walk.segments.count; i < count; i++) {
		struct segment *segment = &walk.segments.items[i];

		if (i == 1 && worth_guessing(index, workers) &&
		    !workers_run(workers, stage, count - 1, walk_from_guess, &walk, err))
			return false;
		if (segment->stop == SEGMENT_NOT_WALKED &&
		    !progress_update(workers->progress, stage, i, count))
			return error_set(err, "interrupted");
		if (!append_segment(index, &walk, segment, err))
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
	return true;
}

void index_fini(struct index *index)
{
	ARRAY_FREE(&index->sample_runs);
	ARRAY_FREE(&index->aux_chunks);
	buffer_fini(&index->side_band);
	*index = (struct index){ 0 };
}
