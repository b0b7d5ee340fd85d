// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/output_events.h"

#include "util/perfdata/extensions/injected_access.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/write/encode.h"
#include "util/sample/record_queue.h"

#define DECODED_FIELDS                                                                             \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | \
	 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT_TYPE |  \
	 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

enum {
	FIRST_FRESH_ID = 2000000000
};

static bool is_decoded(const struct recording *recording, const struct event *event)
{
	return event >= recording->events.list.items + recording->file.events.list.count ||
	       event->attr.aux_output;
}

/* --strip keeps these tracepoints: reports name kernel objects from them. */
static bool logs_allocations(const struct event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT && !strncmp(event->name, "kmem:", 5);
}

static bool names_tracer(const char *name)
{
	return strstr(name, "arm_spe") || strstr(name, "intel_pt") || strstr(name, "intel_bts");
}

static bool is_tracer(const struct features *features, const struct event *event)
{
	ARRAY_FOR_EACH(pmu, &features->pmus)
		if (pmu->type == event->attr.type)
			return names_tracer(pmu->name);
	return names_tracer(event->name);
}

static struct perf_event_attr output_attr(const struct output_events *output,
					  const struct event *event)
{
	const struct recording *recording = output->recording;
	const struct perf_event_attr *first = &recording->events.list.items->attr;
	struct perf_event_attr attr = event->attr;

	if (is_decoded(recording, event)) {
		uint32_t kinds = recording->itrace.kinds;

		attr.sample_type &= DECODED_FIELDS |
				    (kinds & ITRACE_CALL_CHAINS ? PERF_SAMPLE_CALLCHAIN : 0) |
				    (kinds & ITRACE_BRANCH_HISTORY ? PERF_SAMPLE_BRANCH_STACK : 0);
		attr.sample_type |= attr.sample_type & PERF_SAMPLE_WEIGHT ? PERF_SAMPLE_RAW : 0;
		attr.sample_id_all = first->sample_id_all;
		attr.read_format = first->read_format;
		attr.aux_output = 0;
		if (recording->source == SOURCE_SPE)
			attr.sample_type &= ~PERF_SAMPLE_PERIOD; /* always the attr's */
	} else if (is_tracer(&recording->file.features, event) ||
		   (output->strip && !logs_allocations(event))) {
		/* It has no samples now, and perf would demand of it each field of -F. */
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_DUMMY;
	}
	attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	return attr;
}

void output_events_init(struct output_events *output, const struct recording *recording, bool strip)
{
	uint64_t fresh_id = FIRST_FRESH_ID;

	*output = (struct output_events){ .recording = recording, .strip = strip };
	ARRAY_FOR_EACH(event, &recording->events.list) {
		struct perf_event_attr attr = output_attr(output, event);

		while (events_find_id(&recording->events, ++fresh_id))
			continue;
		events_add(&output->events, &attr, event->name,
			   event->ids.count ? event->ids.items : &fresh_id,
			   MAX(event->ids.count, 1));
	}
}

static void add_decoded(const struct output_events *output, struct buffer *out,
			const struct mem_sample *sample)
{
	const struct event *event = &output->events.list.items[sample->event];
	struct injected_access extras = { INJECTED_ACCESS_MAGIC, INJECTED_ACCESS_VERSION,
					  sample->weight2, sample->weight3, sample->size };
	static const struct sample_record empty;
	struct sample_record fields = empty;

	if (sample->record && mem_sample_is_decoded(sample))
		recording_parse_sample(output->recording, sample, &fields);
	fields.id = fields.stream_id = event->ids.items[0];
	fields.ip = sample->ip;
	fields.time_ns = sample->time_ns;
	fields.addr = sample->addr;
	fields.period = sample->period;
	fields.pid = sample->pid;
	fields.tid = sample->tid;
	fields.cpu = sample->cpu;
	fields.raw = cursor_of(&extras, sizeof(extras), false);
	fields.weight = sample->weight;
	fields.weight2 = sample->weight2;
	fields.weight3 = sample->weight3;
	fields.data_src = sample->data_src;
	fields.phys_addr = sample->phys_addr;
	fields.data_page_size = sample->page_shift ? UINT64_C(1) << sample->page_shift : 0;
	encode_sample(out, &event->attr, sample->misc, &fields);
}

/* The identifier is a sample's first word, and the last of any other record. */
static bool add_copy(const struct output_events *output, struct buffer *out,
		     const struct record *record, size_t position)
{
	const struct perf_event_attr *before = &output->recording->events.list.items[position].attr;
	uint64_t id = output->events.list.items[position].ids.items[0];
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	bool gains_id =
		!(before->sample_type & PERF_SAMPLE_IDENTIFIER) &&
		(is_sample || (before->sample_id_all && record->type < RECORD_FIRST_USER_TYPE));

	if (!gains_id) {
		buffer_add(out, record_bytes(record), record->size);
		return true;
	}
	if (record->size > RECORD_MAX_SIZE - 2 * sizeof(id))
		return false;
	size_t begin = encode_begin(out, record->type, record->misc);

	buffer_add(out, &id, is_sample ? sizeof(id) : 0);
	buffer_add(out, record->body.next, record->body.left);
	buffer_add(out, &id, is_sample ? 0 : sizeof(id));
	encode_end(out, begin, NULL, NULL);
	return true;
}

bool output_events_add_sample(const struct output_events *output, struct buffer *out,
			      const struct mem_sample *sample)
{
	const struct event *event = &output->recording->events.list.items[sample->event];
	struct cursor in = cursor_of(sample->record, RECORD_MAX_SIZE, false);
	struct record record;

	if (mem_sample_is_decoded(sample) || event->attr.aux_output) {
		add_decoded(output, out, sample);
		return true;
	}
	if (output->strip && !logs_allocations(event))
		return true;
	return record_next(&in, &record) && add_copy(output, out, &record, sample->event);
}

bool output_events_add_record(const struct output_events *output, struct buffer *out,
			      const struct record *record)
{
	const struct events *events = &output->recording->file.events;
	struct record body = *record;
	struct record_trailer trailer;
	const struct event *event = record_split(events, &body, &trailer);

	return add_copy(output, out, record, event ? event - events->list.items : 0);
}

void output_events_fini(struct output_events *output)
{
	events_fini(&output->events);
}
