// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/recording.h"

#include "util/base/scoped.h"
#include "util/perfdata/extensions/extension.h"

enum {
	MAX_STORED_WARNINGS = 64
};

/* A warning that starts with an option's name is about this run, not about the samples. */
static bool concerns_samples(const struct note *note)
{
	return note->level == NOTE_WARNING && note->text[0] != '-';
}

void recording_describe_trace(const struct recording *recording, struct buffer *body)
{
	buffer_add_u32(body, recording->source);
	buffer_add_u32(body, recording->first_made_up_event);
	buffer_add_u64(body, recording->repeating_events);
	ARRAY_FOR_EACH(note, &recording->notes->list)
		if (concerns_samples(note))
			buffer_add(body, note->text, strlen(note->text) + 1);
}

/* The reverse, for a file that `inject` wrote. */
static void restore_trace_description(struct recording *recording)
{
	SCOPED(buffer) body = { 0 };

	if (!extension_read(&recording->file, EXTENSION_INJECTED, INJECTED_VERSION, &body,
			    recording->notes))
		return;
	struct cursor in = perfdata_cursor(&recording->file, &body);
	uint32_t source = cursor_u32(&in), first_made_up_event = cursor_u32(&in);
	uint64_t repeating_events = cursor_u64(&in);

	if (in.overran || source >= SOURCE_COUNT)
		return;
	recording->source = source;
	recording->first_made_up_event = first_made_up_event;
	recording->repeating_events = repeating_events;
	for (int i = 0; i < MAX_STORED_WARNINGS; i++) {
		const char *warning = cursor_string(&in);

		if (*warning)
			notes_warn(recording->notes, "%s", warning);
	}
}

static bool find_aux_info(const struct recording *recording, uint32_t *kind, struct cursor *words)
{
	const struct buffer *side_band = &recording->index.side_band;
	struct cursor in = cursor_of(side_band->bytes, side_band->size, recording->file.swapped);
	struct record record;

	while (recording->index.record_counts[RECORD_AUXTRACE_INFO] && record_next(&in, &record)) {
		if (record.type != RECORD_AUXTRACE_INFO)
			continue;
		*kind = cursor_u32(&record.body);
		cursor_u32(&record.body);
		*words = record.body;
		return true;
	}
	return false;
}

static void warn_of_unmet_kinds(const struct recording *recording)
{
	uint32_t unmet = recording->itrace.kinds & ~recording->decoder->itrace_kinds &
			 ~(ITRACE_MEMORY | ITRACE_ERRORS);
	SCOPED(buffer) letters = { 0 };

	for (; unmet && !recording->itrace.defaulted; unmet &= unmet - 1)
		buffer_add_u8(&letters, itrace_letter(unmet & -unmet));
	if (letters.size)
		notes_warn(recording->notes, "--itrace=%s has no effect on this %s trace.",
			   buffer_text(&letters), recording->decoder->name);
}

static bool open_trace(struct recording *recording, const struct recording_options *options,
		       struct cursor info, struct error *err)
{
	bool whole_streams = false;
	struct aux_setup setup = {
		.machine = &recording->machine,
		.index = &recording->index,
		.info = info,
		.itrace = &recording->itrace,
		.flow_itrace = options->flow_itrace,
		.has_callers = &recording->trace_has_callers,
		.midr = options->midr,
		.binaries = options->binaries,
		.events = &recording->events,
		.source = &recording->source,
		.repeating_events = &recording->repeating_events,
		.whole_streams = &whole_streams,
		.notes = recording->notes,
	};

	warn_of_unmet_kinds(recording);
	recording->trace = recording->decoder->open(&setup, err);
	return recording->trace &&
	       aux_runs_build(&recording->aux_runs, &recording->index, &recording->file.records,
			      whole_streams ? NULL : recording->decoder->can_cut, err);
}

static bool open_aux(struct recording *recording, const struct recording_options *options,
		     struct error *err)
{
	struct cursor info;
	uint32_t kind;

	if (!recording->itrace.kinds)
		return true;
	if (!find_aux_info(recording, &kind, &info)) {
		if (recording->index.aux_chunks.count)
			notes_warn(
				recording->notes,
				"The AUX data is left out: no AUXTRACE_INFO record says what it is.");
		return true;
	}
	for (const struct aux_decoder *const *decoder = options->decoders; *decoder; decoder++) {
		if ((*decoder)->kind == kind) {
			recording->decoder = *decoder;
			return open_trace(recording, options, info, err);
		}
	}
	notes_warn(recording->notes,
		   "The AUX data is left out: memprof does not decode traces of kind %u.", kind);
	return true;
}

bool recording_open(struct recording *recording, const struct recording_options *options,
		    struct notes *notes, struct error *err)
{
	recording->notes = notes;
	recording->itrace = options->itrace;
	recording->workers.count =
		options->jobs ? MIN(options->jobs, WORKERS_MAX) : workers_available();
	recording->workers.notes = notes;
	recording->workers.progress = options->file.progress;
	if (!perfdata_open(&recording->file, &options->file, notes, err) ||
	    !index_build(&recording->index, &recording->file, &recording->workers, notes, err))
		return false;
	machine_init(&recording->machine, &recording->file, &recording->index, notes);
	if (recording->index.aux_chunks.count && !recording->machine.switches.list.count &&
	    !switches_load_tracepoint(&recording->machine.switches, &recording->file, notes, err))
		return false;
	ARRAY_FOR_EACH(event, &recording->file.events.list)
		events_add(&recording->events, &event->attr, event->name, event->ids.items,
			   event->ids.count);
	if (!recording->index.aux_chunks.count ||
	    recording->index.record_counts[PERF_RECORD_SAMPLE])
		recording->source = sample_source_of(&recording->file);
	recording->first_made_up_event = recording->events.list.count;
	restore_trace_description(recording);
	if (!open_aux(recording, options, err))
		return false;
	buffer_fini(&recording->index.side_band);
	return true;
}

bool recording_require_memory(const struct recording *recording, struct error *err)
{
	const char *name = recording->file.name;

	if (recording->source != SOURCE_NONE)
		return true;
	if (recording->index.aux_chunks.count && !(recording->itrace.kinds & ITRACE_MEMORY)) {
		error_set(err, "%s has no memory samples unless its AUX trace is decoded into them",
			  name);
		return error_remedy(err, "use --itrace=M, which is the default");
	}
	if (recording->decoder)
		error_set(err, "%s has no memory samples: its %s trace holds no data addresses",
			  name, recording->decoder->name);
	else
		error_set(
			err,
			"%s has no memory samples: its event '%s' was recorded without data addresses and sources",
			name, recording->events.list.items[0].name);
	return error_remedy(err, "record with 'memprof record -- COMMAND' or 'perf mem record'");
}

bool recording_counts_event(const struct recording *recording, size_t event)
{
	size_t made_up = event - recording->first_made_up_event;

	if (made_up < 64 && (recording->repeating_events >> made_up & 1))
		return false;
	return event_has_memory_samples(&recording->events.list.items[event]);
}

static void parse_context(const struct trace_context *context, struct sample_record *fields)
{
	*fields = (struct sample_record){
		.callchain = cursor_of(context->words, 8 * (size_t)context->chain_words, false),
		.branches = cursor_of(context->words + context->chain_words,
				      8 * (size_t)context->branch_words, false),
	};
}

bool recording_parse_sample(const struct recording *recording, const struct mem_sample *sample,
			    struct sample_record *fields)
{
	struct cursor in = cursor_of(sample->record, RECORD_MAX_SIZE, recording->file.swapped);
	struct record record;

	if (sample->record && mem_sample_is_decoded(sample)) {
		parse_context((const void *)sample->record, fields);
		return true;
	}
	return sample->record && record_next(&in, &record) &&
	       sample_record_parse(fields, &recording->events.list.items[sample->event].attr,
				   &record);
}

void recording_fini(struct recording *recording)
{
	if (recording->trace)
		recording->decoder->close(recording->trace);
	aux_runs_fini(&recording->aux_runs);
	events_fini(&recording->events);
	machine_fini(&recording->machine);
	index_fini(&recording->index);
	perfdata_fini(&recording->file);
	*recording = (struct recording){ 0 };
}
