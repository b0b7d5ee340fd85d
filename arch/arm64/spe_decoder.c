// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each SPE record describes one sampled operation. --itrace chooses the events to synthesize, and a
 * record gives a sample for each of them whose condition it meets: a load that missed the L1 gives
 * "memory", "l1d-access" and "l1d-miss".
 */
#include "arch/arm64/spe_decoder.h"

#include "arch/arm64/spe_cores.h"
#include "arch/arm64/spe_stream.h"

enum {
	SPE_OUTPUTS_MAX = 10
};

/* An event that gets one sample for each record that meets its condition. */
struct spe_output {
	const char *name;
	enum itrace_kind kind;
	uint32_t event_bit; /* that the record must have; 0 for memory and instructions */
	uint16_t event; /* position in the recording's events */
};

/* What a recording's trace is, and which events are made from it. Read-only once opened. */
struct spe_trace {
	const struct machine *machine;
	struct spe_cores cores;
	bool timed;
	bool only_memory;
	bool knows_every_switch;
	uint64_t instruction_period;
	struct spe_output outputs[SPE_OUTPUTS_MAX];
	size_t output_count;
};

static const struct spe_output possible_outputs[SPE_OUTPUTS_MAX] = {
	{ "l1d-miss", ITRACE_L1D, SPE_EVENT_L1D_REFILL },
	{ "l1d-access", ITRACE_L1D, SPE_EVENT_L1D_ACCESS },
	{ "llc-miss", ITRACE_LLC, SPE_EVENT_LLC_MISS },
	{ "llc-access", ITRACE_LLC, SPE_EVENT_LLC_ACCESS },
	{ "tlb-miss", ITRACE_TLB, SPE_EVENT_TLB_WALK },
	{ "tlb-access", ITRACE_TLB, SPE_EVENT_TLB_ACCESS },
	{ "branch-miss", ITRACE_BRANCHES, SPE_EVENT_MISPREDICTED },
	{ "remote-access", ITRACE_REMOTE, SPE_EVENT_REMOTE },
	{ "memory", ITRACE_MEMORY },
	{ "instructions", ITRACE_INSTRUCTIONS },
};

static bool has_times(const struct aux_setup *setup)
{
	bool wanted = false;

	ARRAY_FOR_EACH(event, &setup->events->list)
		wanted |= (event->attr.sample_type & PERF_SAMPLE_TIME) && !setup->itrace->timeless;
	if (wanted && !setup->machine->clock.known)
		notes_warn(
			setup->notes,
			"No TIME_CONV record converts the SPE timestamps, so samples have no time and are matched against the final mappings.");
	return wanted && setup->machine->clock.known;
}

static bool knows_every_switch(const struct machine *machine)
{
	bool recorded = false;

	ARRAY_FOR_EACH(event, &machine->file->events.list)
		recorded |= event->attr.context_switch;
	return recorded && !machine->loss.lost_records;
}

static struct perf_event_attr synthesized_attr(const struct spe_trace *trace,
					       const struct perf_event_attr *traced)
{
	enum {
		PHYSICAL_ADDRESSES_ENABLED = 1 << 1
	};
	bool physical = (traced->sample_type & PERF_SAMPLE_PHYS_ADDR) ||
			(traced->config & PHYSICAL_ADDRESSES_ENABLED);

	return (struct perf_event_attr){
		.type = PERF_TYPE_HARDWARE,
		.size = PERF_ATTR_SIZE_VER7,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT |
			       PERF_SAMPLE_DATA_SRC | (traced->sample_type & PERF_SAMPLE_CPU) |
			       (trace->timed ? PERF_SAMPLE_TIME : 0) |
			       (physical ? PERF_SAMPLE_PHYS_ADDR : 0),
		.exclude_user = traced->exclude_user,
		.exclude_kernel = traced->exclude_kernel,
		.exclude_hv = traced->exclude_hv,
		.sample_id_all = traced->sample_id_all,
	};
}

static void add_outputs(struct spe_trace *trace, const struct aux_setup *setup, uint32_t kinds)
{
	const struct event *traced =
		events_find_type(&trace->machine->file->events, trace->cores.pmu_type);
	struct perf_event_attr attr = synthesized_attr(trace, &traced->attr);
	uint64_t id = event_made_up_id(traced);

	for (size_t i = 0; i < SPE_OUTPUTS_MAX; i++) {
		struct spe_output output = possible_outputs[i];

		if (!(kinds & output.kind))
			continue;
		if (output.kind == ITRACE_INSTRUCTIONS) {
			attr.config = PERF_COUNT_HW_INSTRUCTIONS;
			attr.sample_period = trace->instruction_period;
		}
		if (output.kind != ITRACE_MEMORY)
			*setup->repeating_events |= 1ULL << trace->output_count;
		output.event = events_add(setup->events, &attr, output.name, &id, 1);
		trace->outputs[trace->output_count++] = output;
		id++;
	}
	trace->only_memory = trace->output_count == 1 && (kinds & ITRACE_MEMORY);
}

static bool describe(struct spe_trace *trace, const struct aux_setup *setup, struct error *err)
{
	const struct itrace *itrace = setup->itrace;
	uint32_t kinds = itrace->kinds & ~(itrace->defaulted ? ITRACE_INSTRUCTIONS : 0);

	if ((kinds & ITRACE_INSTRUCTIONS) && itrace->unit != ITRACE_INSTRUCTION_COUNT)
		return error_usage(
			err,
			"--itrace: an SPE trace can be thinned only by count, as in i1i or i100i");
	if (!spe_cores_load(&trace->cores, setup, err))
		return false;
	trace->machine = setup->machine;
	trace->timed = has_times(setup);
	trace->knows_every_switch = knows_every_switch(setup->machine);
	trace->instruction_period = MAX(itrace->period, 1);
	*setup->whole_streams = (kinds & ITRACE_INSTRUCTIONS) && trace->instruction_period > 1;
	add_outputs(trace, setup, kinds);
	if (trace->output_count)
		*setup->source = SOURCE_SPE;
	return true;
}

static void close_trace(void *trace)
{
	spe_cores_fini(&((struct spe_trace *)trace)->cores);
	free(trace);
}

static void *open_trace(const struct aux_setup *setup, struct error *err)
{
	struct spe_trace *trace = xcalloc(1, sizeof(*trace));

	if (describe(trace, setup, err))
		return trace;
	close_trace(trace);
	return NULL;
}

enum {
	CACHED_SOURCES = 64
};

#define ADDRESS_BITS ((1ULL << 56) - 1)

struct spe_state {
	struct spe_stream stream;
	const struct cpu_switch *running;
	uint64_t records_since_instruction;
	/* A cache for spe_data_src(), whose branches are unpredictable but whose inputs are few. */
	struct cached_source {
		uint64_t key;
		uint64_t data_src;
	} sources[CACHED_SOURCES];
};

/* What stays the same for all records of a run. */
struct spe_run {
	const struct spe_trace *trace;
	struct spe_state *state;
	struct trace_clock clock;
	int32_t cpu, tid;
};

/* The top byte holds the security state and exception level instead of the address's own. */
static inline uint64_t instruction_address(uint64_t payload)
{
	unsigned state = payload >> 61;
	bool kernel = state == 5 || state == 6;

	return (payload & ADDRESS_BITS) | (kernel ? ~ADDRESS_BITS : 0);
}

/* The top byte holds the pointer's tag. */
static inline uint64_t data_address(uint64_t payload)
{
	bool kernel = (payload >> 52 & 0xf) == 0xf;

	return (payload & ADDRESS_BITS) | (kernel ? ~ADDRESS_BITS : 0);
}

static inline uint64_t data_src_of(const struct spe_run *run, const struct spe_layout *layout,
				   const uint8_t *record)
{
	uint32_t events = spe_layout_get(layout, record, SPE_FIELD_EVENTS);
	uint8_t operation = spe_layout_get(layout, record, SPE_FIELD_OPERATION);
	uint32_t code = spe_layout_has(layout, SPE_FIELD_DATA_SOURCE) ?
				(uint16_t)spe_layout_get(layout, record, SPE_FIELD_DATA_SOURCE) :
				SPE_NO_DATA_SOURCE;
	uint64_t key = 1ULL << 63 | (uint64_t)code << 40 | (uint64_t)operation << 32 | events;
	struct cached_source *known = &run->state->sources[hash_top_bits(key, CACHED_SOURCES)];

	if (layout->operation_class != SPE_CLASS_MEMORY)
		return PERF_MEM_S(OP, NA) | spe_tlb_src(events);
	if (UNLIKELY(known->key != key))
		*known = (struct cached_source){
			key, spe_data_src(spe_cores_family(&run->trace->cores, run->cpu), operation,
					  events, code)
		};
	return known->data_src;
}

static bool runs_before_or_after(const struct switches *switches, const struct cpu_switch *running,
				 int32_t tid)
{
	const struct cpu_switch *first = running - (running > switches->list.items);
	const struct cpu_switch *last = running + (running < ARRAY_LAST(&switches->list));

	return (first->cpu == running->cpu && first->tid == tid) ||
	       (last->cpu == running->cpu && last->tid == tid);
}

/*
 * Chooses between a context packet and a switch record that name different threads. The packet is
 * exact, while a switch is stamped a little before or after the change. But the packet has the
 * host's thread id, and the side-band of a recorder in a PID namespace has that namespace's.
 */
static int32_t choose_thread(const struct spe_trace *trace, const struct cpu_switch *running,
			     int32_t context, uint64_t time_ns)
{
	const struct machine *machine = trace->machine;

	if (!timeline_task(machine->timeline, context, time_ns))
		return running->tid;
	return !trace->knows_every_switch ||
			       runs_before_or_after(&machine->switches, running, context) ?
		       context :
		       running->tid;
}

static inline int32_t thread_of(const struct spe_run *run, const struct spe_layout *layout,
				const uint8_t *record, uint64_t time_ns)
{
	const struct switches *switches = &run->trace->machine->switches;
	bool per_thread_buffer = run->cpu < 0 && run->tid >= 0;
	bool has_context = spe_layout_has(layout, SPE_FIELD_CONTEXT) && !per_thread_buffer;
	int32_t tid =
		has_context ? (int32_t)spe_layout_get(layout, record, SPE_FIELD_CONTEXT) : run->tid;

	if (time_ns == TIME_UNKNOWN || !switches->list.count)
		return tid;
	const struct cpu_switch *running =
		switches_find(switches, run->cpu, time_ns, run->state->running);

	run->state->running = running;
	if (!running || running->tid == tid)
		return tid;
	return has_context ? choose_thread(run->trace, running, tid, time_ns) : running->tid;
}

/* SPE samples speculative operations too. A record without events says nothing either way. */
static inline bool is_of_wrong_path(const struct spe_layout *layout, const uint8_t *record)
{
	return spe_layout_has(layout, SPE_FIELD_EVENTS) &&
	       !(spe_layout_get(layout, record, SPE_FIELD_EVENTS) & SPE_EVENT_RETIRED);
}

static inline __attribute__((always_inline)) void fill_sample(const struct spe_run *run,
							      const struct spe_layout *layout,
							      const uint8_t *record,
							      struct mem_sample *sample)
{
	bool timed = run->trace->timed && spe_layout_has(layout, SPE_FIELD_TIMESTAMP);
	uint64_t time_ns =
		timed ? trace_clock_ns(&run->clock,
				       spe_layout_get(layout, record, SPE_FIELD_TIMESTAMP)) :
			TIME_UNKNOWN;
	uint64_t ip = instruction_address(spe_layout_get(layout, record, SPE_FIELD_INSTRUCTION));

	sample->time_ns = time_ns;
	sample->ip = ip;
	sample->addr = data_address(spe_layout_get(layout, record, SPE_FIELD_DATA));
	sample->phys_addr = spe_layout_get(layout, record, SPE_FIELD_PHYSICAL) & ADDRESS_BITS;
	sample->data_src = data_src_of(run, layout, record);
	sample->period = 1;
	sample->pid = -1;
	sample->tid = thread_of(run, layout, record, time_ns);
	sample->cpu = run->cpu;
	sample->weight = spe_layout_get(layout, record, SPE_FIELD_TOTAL_LATENCY);
	sample->weight2 = spe_layout_get(layout, record, SPE_FIELD_ISSUE_LATENCY);
	sample->weight3 = spe_layout_get(layout, record, SPE_FIELD_TRANSLATION_LATENCY);
	sample->event = run->trace->outputs[0].event;
	sample->size = 0;
	sample->misc = PERF_RECORD_MISC_EXACT_IP |
		       (is_of_wrong_path(layout, record) ? SAMPLE_MISC_WRONG_PATH : 0) |
		       (is_kernel_address(ip) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	sample->role = ROLE_MEASURED;
	sample->page_shift = 0;
	sample->record = NULL;
}

static bool gives_output(const struct spe_run *run, const struct spe_output *output,
			 const struct spe_layout *layout, const uint8_t *record)
{
	if (output->kind == ITRACE_MEMORY)
		return layout->operation_class == SPE_CLASS_MEMORY;
	if (output->kind == ITRACE_INSTRUCTIONS)
		return spe_layout_has(layout, SPE_FIELD_INSTRUCTION) &&
		       ++run->state->records_since_instruction % run->trace->instruction_period ==
			       0;
	return spe_layout_get(layout, record, SPE_FIELD_EVENTS) & output->event_bit;
}

static size_t fill_each_output(const struct spe_run *run, const struct spe_layout *layout,
			       const uint8_t *record, struct mem_sample *samples)
{
	const struct spe_trace *trace = run->trace;
	struct mem_sample common = { 0 };
	size_t count = 0;

	fill_sample(run, layout, record, &common);
	for (const struct spe_output *output = trace->outputs;
	     output < trace->outputs + trace->output_count; output++) {
		if (!gives_output(run, output, layout, record))
			continue;
		struct mem_sample *sample = &samples[count++];

		*sample = common;
		sample->event = output->event;
		if (output->kind == ITRACE_BRANCHES)
			sample->addr = instruction_address(
				spe_layout_get(layout, record, SPE_FIELD_TARGET));
		if (output->kind == ITRACE_INSTRUCTIONS)
			sample->period = trace->instruction_period;
	}
	return count;
}

/*
 * The usual case, only memory samples: takes records for as long as they have the first one's
 * layout. On private copies the compiler need not reload offsets and clock after each store.
 */
static size_t fill_while_alike(const struct spe_run *shared_run, const struct spe_layout *layout,
			       struct aux_reader *reader, struct mem_sample *restrict samples,
			       size_t room)
{
	const struct spe_run run = *shared_run;
	const uint8_t *record = reader->next, *end = reader->end;
	const struct address_sieve *sieve = reader->sieve;
	size_t count = 0;

	do {
		if (!sieve || address_sieve_passes(sieve, data_address(spe_layout_get(
								  layout, record, SPE_FIELD_DATA))))
			fill_sample(&run, layout, record, &samples[count++]);
		record += layout->size;
	} while (count < room && spe_layout_matches(layout, record, end - record));
	reader->next = record;
	return count;
}

static size_t decode(const void *opened, void *state, struct aux_reader *reader,
		     struct mem_sample *samples, size_t room, struct aux_counts *counts)
{
	const struct spe_trace *trace = opened;
	const struct spe_run run = { trace, state, trace->machine->clock, reader->run.chunks->cpu,
				     reader->run.chunks->tid };
	const struct spe_layout *layout;
	size_t count = 0;

	while (count + trace->output_count <= room &&
	       (layout = spe_stream_next(&run.state->stream, reader, counts))) {
		if (trace->only_memory && layout->operation_class == SPE_CLASS_MEMORY) {
			const uint8_t *first = reader->next;

			count += fill_while_alike(&run, layout, reader, samples + count,
						  room - count);
			counts->records += (reader->next - first) / layout->size;
			continue;
		}
		if (!trace->only_memory)
			count += fill_each_output(&run, layout, reader->next, samples + count);
		reader->next += layout->size;
		counts->records++;
	}
	return count;
}

const struct aux_decoder spe_decoder = {
	.kind = AUX_KIND_SPE,
	.name = "Arm SPE",
	.itrace_kinds = ITRACE_L1D | ITRACE_LLC | ITRACE_TLB | ITRACE_BRANCHES | ITRACE_REMOTE |
			ITRACE_MEMORY | ITRACE_INSTRUCTIONS,
	.open = open_trace,
	.close = close_trace,
	.can_cut = spe_stream_can_cut,
	.state_size = sizeof(struct spe_state),
	.decode = decode,
};
