// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/inject.h"

#include "util/base/relay.h"
#include "util/base/scoped.h"
#include "util/inject/output_events.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/write/encode_side_band.h"
#include "util/sample/record_queue.h"
#include "util/sample/scan.h"

enum {
	ROUND_BYTES = 1024 * 1024, /* perf holds two rounds in memory */
	FEATURE_BRANCH_STACK = 15,
};

struct injection {
	struct recording *recording;
	struct output_events events;
	struct record_queue side_band;
	struct writer *writer;
	struct relay relay;
	struct buffer out;
	bool past_timed_records;
};

static void injection_fini(struct injection *injection)
{
	relay_fini(&injection->relay);
	output_events_fini(&injection->events);
	record_queue_fini(&injection->side_band);
	writer_free(injection->writer);
	buffer_fini(&injection->out);
}

static bool copy_feature(struct injection *injection, enum feature feature, struct error *err)
{
	SCOPED(buffer) body = { 0 };

	if (!perfdata_read_feature(&injection->recording->file, feature, &body, err))
		return false;
	if (feature == FEATURE_MEMPROF)
		buffer_align(&body, 8);
	if (body.size)
		writer_set_feature(injection->writer, feature, &body);
	return true;
}

static bool describes_storage(enum feature feature)
{
	return feature == FEATURE_EVENT_DESC || feature == FEATURE_AUX_INDEX ||
	       feature == FEATURE_DIRECTORY || feature == FEATURE_COMPRESSED;
}

static bool start_output(struct injection *injection, const struct writer_options *options,
			 const struct events *events, struct error *err)
{
	uint64_t fields = 0;

	injection->writer = writer_new(options, events, err);
	if (!injection->writer)
		return false;
	for (enum feature feature = 1; feature < FEATURE_LIMIT; feature++)
		if (feature != FEATURE_MEMPROF && !describes_storage(feature) &&
		    !copy_feature(injection, feature, err))
			return false;
	ARRAY_FOR_EACH(event, &events->list)
		fields |= event->attr.sample_type;
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		writer_set_feature(injection->writer, (enum feature)FEATURE_BRANCH_STACK,
				   &(struct buffer){ 0 });
	return true;
}

/* A pipe's header records became events and features, which the writer writes anew. */
static bool is_copied(uint32_t type)
{
	return !(type >= RECORD_HEADER_ATTR && type <= RECORD_BUILD_ID) &&
	       type != RECORD_HEADER_FEATURE && type != RECORD_AUXTRACE &&
	       type != RECORD_AUXTRACE_INFO;
}

static bool copy_records(struct injection *injection, struct error *err)
{
	const struct perfdata *file = &injection->recording->file;
	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, false);
	struct record record;

	while (record_walk_next(&walk, &record))
		if (is_copied(record.type) &&
		    !writer_add_records(injection->writer, record_bytes(&record), record.size, err))
			return false;
	return record_walk_check(&walk, err) && perfdata_check_unchanged(file, err);
}

static bool has_untimed_samples(const struct recording *recording)
{
	return !(ARRAY_LAST(&recording->events.list)->attr.sample_type & PERF_SAMPLE_TIME);
}

/* perf forgets a thread at its EXIT, so those follow the samples that have no time. */
static bool is_side_band(const void *recording, const struct record *record, uint64_t *time_ns)
{
	if (record->type == PERF_RECORD_EXIT && has_untimed_samples(recording))
		*time_ns = TIME_UNKNOWN;
	return is_copied(record->type) && record->type != RECORD_FINISHED_ROUND;
}

static bool write_round(struct injection *injection, struct error *err)
{
	encode_finished_round(&injection->out);
	return relay_give(&injection->relay, &injection->out, err);
}

static bool after_adding(struct injection *injection, bool added, struct error *err)
{
	if (!added)
		return error_set(err, "a record is too large to be given its event's id");
	return injection->out.size < ROUND_BYTES || write_round(injection, err);
}

static bool add_side_band(struct injection *injection, uint64_t until_ns, struct error *err)
{
	while (record_queue_is_due(&injection->side_band, until_ns)) {
		struct record record = record_queue_take(&injection->side_band);

		if (!after_adding(
			    injection,
			    output_events_add_record(&injection->events, &injection->out, &record),
			    err))
			return false;
	}
	return true;
}

/*
 * perf queues records that have a time for two rounds, but handles a sample without one at once.
 * Two FINISHED_ROUND records before the first such sample make it see the mappings first.
 */
static bool add_records_before(struct injection *injection, uint64_t time_ns, struct error *err)
{
	if (!add_side_band(injection, MIN(time_ns, TIME_UNKNOWN - 1), err))
		return false;
	if (time_ns != TIME_UNKNOWN || injection->past_timed_records)
		return true;
	injection->past_timed_records = true;
	encode_finished_round(&injection->out);
	return write_round(injection, err);
}

static bool consume(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
		    size_t count, struct error *err)
{
	struct injection *injection = context;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++)
		if (!add_records_before(injection, sample->time_ns, err) ||
		    !after_adding(
			    injection,
			    output_events_add_sample(&injection->events, &injection->out, sample),
			    err))
			return false;
	return true;
}

static bool take_gap(void *context, const struct trace_gap *gap, struct error *err)
{
	struct injection *injection = context;

	if (!add_records_before(injection, gap->time_ns ? gap->time_ns : TIME_UNKNOWN, err))
		return false;
	trace_gap_encode(&injection->out, gap);
	return after_adding(injection, true, err);
}

static bool write_records(void *writer, const struct buffer *records, struct error *err)
{
	return writer_add_records(writer, records->bytes, records->size, err);
}

static bool decode_trace(struct injection *injection, struct error *err)
{
	struct recording *recording = injection->recording;
	struct scan scan = { .stage = "Injecting",
			     .consume = consume,
			     .context = injection,
			     .callers = recording->itrace.kinds & ITRACE_CALL_CHAINS,
			     .take_gap = take_gap };

	/* Writing costs as much as decoding and encoding, so it gets a thread of its own. */
	injection->relay = (struct relay){ write_records, injection->writer };
	if (recording->workers.count > 1)
		relay_start(&injection->relay);
	return record_queue_load(&injection->side_band, recording, is_side_band, recording, err) &&
	       scan_ordered(recording, &scan, err) && add_side_band(injection, TIME_UNKNOWN, err) &&
	       write_round(injection, err) && relay_wait(&injection->relay, err);
}

static bool finish_output(struct injection *injection, bool decoded, struct error *err)
{
	SCOPED(buffer) origin = { 0 };

	if (!copy_feature(injection, FEATURE_MEMPROF, err))
		return false;
	if (decoded) {
		recording_describe_trace(injection->recording, &origin);
		writer_set_extension(injection->writer, EXTENSION_INJECTED, INJECTED_VERSION,
				     &origin);
	}
	return writer_finish(injection->writer, err);
}

static bool gives_samples(const struct recording *recording)
{
	bool any = recording->events.list.count > recording->file.events.list.count;

	ARRAY_FOR_EACH(event, &recording->events.list)
		any |= event->attr.aux_output;
	return any && recording->trace;
}

static bool check_input(const struct recording *recording, bool strip, struct error *err)
{
	const char *name = recording->file.name;

	if (recording->file.swapped) {
		error_set(err, "%s is in the other byte order, which inject cannot write", name);
		return error_remedy(err, "the reports and script read it as it is");
	}
	if (!recording->index.aux_chunks.count)
		return !strip ||
		       error_set(err, "%s has no AUX trace, so --strip would leave no sample",
				 name);
	if (gives_samples(recording))
		return true;
	error_set(err, "no samples can be made from the AUX trace of %s, and it would be lost",
		  name);
	if (recording->decoder &&
	    recording->decoder->itrace_kinds & ~recording->itrace.kinds & ITRACE_BRANCHES)
		error_remedy(err, "--itrace=b makes branch samples");
	return false;
}

bool inject_run(struct recording *recording, const struct inject_options *options,
		struct error *err)
{
	SCOPED(injection) injection = { recording };

	if (!check_input(recording, options->strip, err))
		return false;
	if (!recording->index.aux_chunks.count)
		return start_output(&injection, &options->output, &recording->file.events, err) &&
		       copy_records(&injection, err) && finish_output(&injection, false, err);
	output_events_init(&injection.events, recording, options->strip);
	return start_output(&injection, &options->output, &injection.events.events, err) &&
	       decode_trace(&injection, err) && finish_output(&injection, true, err);
}
