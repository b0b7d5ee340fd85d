// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/trace_story.h"

#include <sys/mman.h>

#include "tests/support/scenario_parts.h"
#include "util/perfdata/write/encode_side_band.h"
#include "util/perfdata/write/write_features.h"

enum {
	TRACE_PMU = 9,
	CONFIG_CYC = 1 << 1,
	CONFIG_MTC = 1 << 9,
	CONFIG_TSC = 1 << 10,
	CONFIG_NO_RETURN_COMPRESSION = 1 << 11,
	CONFIG_BRANCHES = 1 << 13,
	CONFIG_MTC_PERIOD_SHIFT = 14,
	MEMORY_FIELDS = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT,
};

static uint64_t id_of(size_t event, int32_t stream)
{
	return 10 * (event + 1) + stream;
}

static void add_event(struct trace_story *story, struct perf_event_attr attr, const char *name)
{
	uint64_t ids[STORY_CPUS];

	for (int32_t stream = 0; stream < STORY_CPUS; stream++)
		ids[stream] = id_of(story->events.list.count, stream);
	attr.sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME | (story->per_thread ? 0 : PERF_SAMPLE_CPU);
	attr.sample_period = attr.aux_output ? 1000 : 1;
	attr.sample_id_all = 1;
	events_add(&story->events, &attr, name, ids, STORY_CPUS);
}

static void add_events(struct trace_story *story)
{
	/* As with perf record -d -W, every event has the fields. */
	uint64_t fields = story->bts ? 0 : MEMORY_FIELDS;
	struct perf_event_attr trace = { .type = TRACE_PMU, .sample_type = fields };
	struct perf_event_attr tracking = { .type = PERF_TYPE_SOFTWARE,
					    .config = PERF_COUNT_SW_DUMMY,
					    .sample_type = fields,
					    .context_switch = !story->per_thread };
	struct perf_event_attr pebs = {
		.type = PERF_TYPE_RAW, .sample_type = fields, .precise_ip = 3, .aux_output = 1
	};

	if (!story->bts)
		trace.config =
			1 | CONFIG_MTC | CONFIG_TSC | STORY_MTC_SHIFT << CONFIG_MTC_PERIOD_SHIFT;
	if (story->traced_binary)
		trace.config |= CONFIG_BRANCHES;
	add_event(story, trace, story->bts ? "intel_bts//" : "intel_pt/branch=0/");
	add_event(story, tracking, "dummy");
	if (story->bts || story->without_pebs)
		return;
	pebs.config = 0x05d0;
	add_event(story, pebs, "cpu/mem-loads,aux-output/ppp");
	pebs.config = 0x06d0;
	add_event(story, pebs, "cpu/mem-stores,aux-output/ppp");
}

static int32_t cpu_of(const struct trace_story *story, int32_t stream)
{
	return story->per_thread ? -1 : stream;
}

static int32_t tid_of(const struct trace_story *story, int32_t stream)
{
	return story->per_thread ? SCENARIO_PID + stream : -1;
}

static void add_id_index(struct trace_story *story)
{
	struct buffer *out = &story->pending;
	size_t begin = encode_begin(out, RECORD_ID_INDEX, 0);

	buffer_add_u64(out, story->events.list.count * STORY_CPUS);
	for (size_t event = 0; event < story->events.list.count; event++) {
		for (int32_t stream = 0; stream < STORY_CPUS; stream++) {
			const int64_t entry[] = { id_of(event, stream), stream,
						  cpu_of(story, stream), tid_of(story, stream) };

			buffer_add(out, entry, sizeof(entry));
		}
	}
	encode_end(out, begin, NULL, NULL);
}

static void add_trace_info(struct trace_story *story)
{
	const uint64_t words[18] = {
		TRACE_PMU,
		[2] = 1, /* the multiplier, with a shift of 0 */
		[4] = 1, /* the clock is valid */
		[5] = story->bts ? 0 : CONFIG_TSC,
		[6] = CONFIG_NO_RETURN_COMPRESSION,
		[7] = story->per_thread ? 0 : 3, /* CPU-wide switch records */
		[9] = !story->per_thread,
		[10] = CONFIG_MTC,
		[11] = 15 << CONFIG_MTC_PERIOD_SHIFT,
		[12] = 2 * STORY_TICKS_PER_CRYSTAL,
		[13] = 2,
		[14] = CONFIG_CYC,
		[15] = STORY_TSC_RATIO,
	};

	encode_auxtrace_info(&story->pending, story->bts ? 2 : 1, words,
			     story->bts ? 6 : COUNT_OF(words));
}

static const struct perf_event_attr *tracking_attr(const struct trace_story *story)
{
	return &story->events.list.items[STORY_TRACKING].attr;
}

static void add_process(struct trace_story *story)
{
	const struct perf_event_attr *attr = tracking_attr(story);
	struct record_trailer who = { 1, id_of(STORY_TRACKING, 0), SCENARIO_PID, SCENARIO_PID };
	const struct mapped_range ranges[] = {
		{ PERF_RECORD_MISC_USER, SCENARIO_CODE, SCENARIO_CODE_SIZE,
		  .inode = !story->traced_binary, .prot = PROT_READ | PROT_EXEC,
		  .flags = MAP_PRIVATE,
		  .path = story->traced_binary ? story->traced_binary : "/scenario/app" },
		{ PERF_RECORD_MISC_USER, SCENARIO_HEAP, SCENARIO_HEAP_SIZE,
		  .prot = PROT_READ | PROT_WRITE, .flags = MAP_PRIVATE, .path = "//anon" },
	};
	const struct task_change fork = { PERF_RECORD_FORK, 0, SCENARIO_PID, SCENARIO_PID };

	encode_comm(&story->pending, attr, &who, PERF_RECORD_MISC_COMM_EXEC, "app");
	for (size_t i = 0; i < COUNT_OF(ranges); i++)
		encode_mmap2(&story->pending, attr, &who, &ranges[i]);
	for (who.tid++; who.tid < SCENARIO_PID + STORY_CPUS; who.tid++)
		encode_task_change(&story->pending, attr, &who, &fork);
}

static void open_writer(struct trace_story *story)
{
	struct error err;

	if (!story->path) {
		story->temporary_path = scenario_temporary_file();
		story->path = story->temporary_path;
	}
	story->writer = writer_new(&(struct writer_options){ story->path }, &story->events, &err);
	scenario_insist(story->writer, &err);
	writer_set_features(story->writer,
			    &(struct features){
				    .arch = "x86_64",
				    .cpuid = story->cpuid ? story->cpuid : "GenuineIntel,6,190,0",
				    .cpus_available = STORY_CPUS,
				    .cpus_online = STORY_CPUS,
			    });
}

static void add_side_band(struct trace_story *story, uint32_t type, uint16_t misc, uint64_t body,
			  struct record_trailer who)
{
	size_t begin = encode_begin(&story->pending, type, misc);

	buffer_add_u64(&story->pending, body);
	encode_end(&story->pending, begin, tracking_attr(story), &who);
}

static void add_switch(struct trace_story *story, int32_t cpu, int32_t tid, uint64_t time_ns)
{
	const int32_t next[] = { SCENARIO_PID, tid };

	add_side_band(story, PERF_RECORD_SWITCH_CPU_WIDE, PERF_RECORD_MISC_SWITCH_OUT,
		      load_u64((const uint8_t *)next),
		      (struct record_trailer){ time_ns, id_of(STORY_TRACKING, cpu), .cpu = cpu });
}

static void add_binding(struct trace_story *story, int32_t stream, unsigned counter,
			enum story_event event, uint64_t time_ns)
{
	add_side_band(story, PERF_RECORD_AUX_OUTPUT_HW_ID, 0, counter,
		      (struct record_trailer){ time_ns, id_of(event, stream), SCENARIO_PID,
					       SCENARIO_PID + stream, stream });
}

static void start(struct trace_story *story)
{
	if (story->writer)
		return;
	add_events(story);
	open_writer(story);
	add_id_index(story);
	add_trace_info(story);
	add_process(story);
	for (int32_t stream = 0; stream < STORY_CPUS; stream++) {
		if (!story->per_thread)
			add_switch(story, stream, SCENARIO_PID + stream, 2);
		for (size_t event = STORY_LOADS; event < story->events.list.count; event++)
			add_binding(story, stream, event - STORY_LOADS, event, 3);
	}
}

void trace_story_switch(struct trace_story *story, int32_t cpu, int32_t tid, uint64_t time_ns)
{
	start(story);
	add_switch(story, cpu, tid, time_ns);
}

void trace_story_bind(struct trace_story *story, int32_t stream, unsigned counter,
		      enum story_event event, uint64_t time_ns)
{
	start(story);
	add_binding(story, stream, counter, event, time_ns);
}

static struct writer *flush(struct trace_story *story)
{
	struct buffer *pending = &story->pending;
	struct error err;

	start(story);
	scenario_insist(writer_add_records(story->writer, pending->bytes, pending->size, &err),
			&err);
	pending->size = 0;
	return story->writer;
}

void trace_story_add(struct trace_story *story, int32_t stream, const void *bytes, size_t size,
		     uint64_t ticks)
{
	const struct aux_piece piece = {
		story->stream_offsets[stream], ticks,	  stream,  tid_of(story, stream),
		cpu_of(story, stream),	       { bytes }, { size }
	};
	struct error err;

	scenario_insist(writer_add_aux(flush(story), &piece, &err), &err);
	story->stream_offsets[stream] += size;
}

const char *trace_story_finish(struct trace_story *story)
{
	struct error err;

	scenario_insist(writer_finish(flush(story), &err), &err);
	return story->path;
}

void trace_story_fini(struct trace_story *story)
{
	writer_free(story->writer);
	events_fini(&story->events);
	buffer_fini(&story->pending);
	if (story->temporary_path)
		unlink(story->temporary_path);
	free(story->temporary_path);
}
