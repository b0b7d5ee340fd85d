// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/listing.h"

#include <inttypes.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/sample/record_queue.h"
#include "util/sample/scan.h"
#include "util/script/record_text.h"

struct listing {
	const struct recording *recording;
	const struct listing_options *options;
	const struct row_sink *sink;
	struct rows rows;
	struct record_queue records;
	struct buffer text;
	bool begun;
};

static void listing_fini(struct listing *listing)
{
	rows_fini(&listing->rows);
	record_queue_fini(&listing->records);
	buffer_fini(&listing->text);
}

/* Those that an `inject` met. */
static bool shows_stored_gaps(const struct listing *listing)
{
	return listing->recording->index.record_counts[RECORD_AUXTRACE_ERROR] &&
	       listing->recording->itrace.kinds & ITRACE_ERRORS &&
	       !listing->options->rows.all_fields;
}

static bool shows_record(const void *context, const struct record *record, uint64_t *time_ns)
{
	const struct listing *listing = context;
	const struct listing_options *options = listing->options;
	struct trace_gap gap;

	switch (record->type) {
	case RECORD_AUXTRACE_ERROR:
		if (!shows_stored_gaps(listing) || !trace_gap_parse(&gap, record))
			return false;
		*time_ns = gap.time_ns;
		return true;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return options->task_records;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return options->mmap_records;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return options->switch_records;
	default:
		return record->type == PERF_RECORD_LOST && options->lost_records;
	}
}

static bool deliver(struct listing *listing, const struct sample_row *row, struct error *err)
{
	if (!listing->begun)
		listing->sink->begin(listing->sink->context);
	listing->begun = true;
	return listing->sink->take(listing->sink->context, row, err);
}

static bool deliver_gap(struct listing *listing, const struct trace_gap *gap, struct error *err)
{
	struct buffer *text = &listing->text;

	text->size = 0;
	buffer_add_text(text, " instruction trace error type 1 time 0");
	if (gap->time_ns) {
		text->size--;
		buffer_printf(text, "%" PRIu64 ".%09" PRIu64,
			      (uint64_t)(gap->time_ns / NS_PER_SECOND),
			      (uint64_t)(gap->time_ns % NS_PER_SECOND));
	}
	buffer_printf(text, " cpu %d pid %d tid %d ip %#" PRIx64 " code %" PRIu32 ": %s", gap->cpu,
		      gap->pid, gap->tid, gap->ip, gap->cause, gap->text);
	return deliver(listing, &(struct sample_row){ .record = buffer_text(text) }, err);
}

/*
 * The tid that a record is about. Those that perf synthesizes have it in the body only.
 */
static int32_t subject_of(struct record record, const struct record_trailer *who)
{
	bool names_task = record.type == PERF_RECORD_COMM || record.type == PERF_RECORD_MMAP ||
			  record.type == PERF_RECORD_MMAP2;

	if (!names_task || cursor_u32(&record.body) == UINT32_MAX)
		return who->tid;
	return cursor_u32(&record.body);
}

static bool deliver_record(struct listing *listing, struct record record, struct error *err)
{
	const struct recording *recording = listing->recording;
	struct record_trailer who;
	struct trace_gap gap;

	if (trace_gap_parse(&gap, &record))
		return deliver_gap(listing, &gap, err);
	const struct event *event = record_split(&recording->file.events, &record, &who);
	const struct task *task =
		timeline_task(recording->machine.timeline, subject_of(record, &who), who.time_ns);

	listing->text.size = 0;
	record_text_add(&listing->text, &record);
	struct sample_row row = {
		.fields = field_choice_for(&listing->options->rows.choice, &event->attr),
		.comm = task ? task->comm : NULL,
		.pid = who.pid,
		.tid = who.tid,
		.cpu = who.cpu,
		.cpu_mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK,
		.time_ns = who.time_ns,
		.record = buffer_text(&listing->text),
	};

	return deliver(listing, &row, err);
}

static inline bool deliver_records(struct listing *listing, uint64_t until_ns, struct error *err)
{
	while (record_queue_is_due(&listing->records, until_ns))
		if (!deliver_record(listing, record_queue_take(&listing->records), err))
			return false;
	return true;
}

static bool consume(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
		    size_t count, struct error *err)
{
	struct listing *listing = context;

	places_prefetch(&listing->rows.places, samples, count);
	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		if (sample->role != ROLE_MEASURED && !listing->options->evidence)
			continue;
		const struct sample_row *row = rows_make(&listing->rows, sample);

		if (!deliver_records(listing, sample->time_ns, err) ||
		    (row && !deliver(listing, row, err)))
			return false;
	}
	return true;
}

static bool take_gap(void *listing, const struct trace_gap *gap, struct error *err)
{
	return deliver_records(listing, gap->time_ns ? gap->time_ns : TIME_UNKNOWN, err) &&
	       deliver_gap(listing, gap, err);
}

static bool load_records(struct listing *listing, struct error *err)
{
	if (!listing_shows_records(listing->options) && !shows_stored_gaps(listing))
		return true;
	return record_queue_load(&listing->records, listing->recording, shows_record, listing, err);
}

static bool conclude(struct listing *listing, struct error *err)
{
	if (!deliver_records(listing, TIME_UNKNOWN, err))
		return false;
	if (!listing->begun && listing->recording->itrace.kinds != ITRACE_ERRORS)
		notes_warn(listing->recording->notes, "There is no sample to show.");
	return true;
}

bool listing_run(struct recording *recording, struct symbols *symbols,
		 const struct listing_options *options, const struct row_sink *sink,
		 struct error *err)
{
	SCOPED(listing) listing = { recording, options, sink };
	struct scan scan = { .stage = "Listing",
			     .consume = consume,
			     .context = &listing,
			     .callers = recording->itrace.kinds & ITRACE_CALL_CHAINS,
			     .take_gap = options->rows.all_fields ? NULL : take_gap };

	return rows_init(&listing.rows, recording, symbols, &options->rows, err) &&
	       load_records(&listing, err) && scan_ordered(recording, &scan, err) &&
	       conclude(&listing, err);
}
