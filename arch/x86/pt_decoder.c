// SPDX-License-Identifier: GPL-2.0-only
/* Reads what a recording says of its Intel PT trace, and decides what to decode from it. */
#include "arch/x86/pt.h"
#include "arch/x86/pt_synthesis.h"
#include "util/base/scoped.h"

/* Bits of the event's config, which are those of the IA32_RTIT_CTL register. */
#define CONFIG_EXPLICIT (UINT64_C(1) << 0) /* without it the driver traces branches regardless */
#define CONFIG_NO_RETURN_COMPRESSION (UINT64_C(1) << 11)
#define CONFIG_BRANCHES (UINT64_C(1) << 13)
#define CONFIG_EVENT_TRACE (UINT64_C(1) << 31)
#define CONFIG_NO_TNT (UINT64_C(1) << 55)

enum {
	BRANCH_KINDS = ITRACE_BRANCHES | ITRACE_CALLS | ITRACE_RETURNS,
	CONTEXT_KINDS = ITRACE_CALL_CHAINS | ITRACE_BRANCH_HISTORY,
	FLOW_KINDS = BRANCH_KINDS | CONTEXT_KINDS | ITRACE_INSTRUCTIONS | ITRACE_ERRORS,
};

_Static_assert((int)PT_MAX_SAMPLES_OF_A_BLOCK <= (int)AUX_BATCH_MIN, "a block must fit in a batch");

struct pt_trace {
	struct trace_origin origin;
	struct pt_rates rates;
	bool has_tsc, is_per_cpu;
	struct pt_pebs pebs;

	struct pt_library *library; /* NULL if no scan follows the flow */
	uint32_t flow_kinds; /* those that every scan follows it for */
	struct pt_synthesis_plan plan;
	bool surveyed;
};

struct pt_run {
	struct pt_walk walk; /* without the flow */
	struct pt_synthesis *synthesis; /* with it */
};

/* Older recorders wrote fewer words; the missing ones read as 0. */
static void take_info(struct pt_trace *trace, struct cursor *info)
{
	uint64_t config = trace->origin.event->attr.config;

	trace->has_tsc = config & cursor_u64(info);
	cursor_take(info, 2, 8);
	trace->plan.is_snapshot = cursor_u64(info);
	trace->is_per_cpu = cursor_u64(info);
	cursor_u64(info);
	uint64_t period_mask = cursor_u64(info);

	if (period_mask)
		trace->rates.mtc_shift =
			(config & period_mask) >> __builtin_ctzll(period_mask) & 15;
	trace->rates.tsc_ticks = cursor_u64(info);
	trace->rates.crystal_ticks = cursor_u64(info);
	cursor_u64(info);
	trace->rates.tsc_ratio = cursor_u64(info);
}

static bool check_flow(const struct pt_trace *trace, struct error *err)
{
	uint64_t config = trace->origin.event->attr.config;

	if (config & CONFIG_EXPLICIT && !(config & CONFIG_BRANCHES))
		return error_set(err, "it was recorded with branch=0");
	if (config & CONFIG_NO_TNT)
		return error_set(err,
				 "it was recorded with notnt, so without conditional branches");
	if (config & CONFIG_EVENT_TRACE)
		return error_set(err, "it was recorded with event=1, which libipt does not read");
	return !trace->origin.machine->file->swapped ||
	       error_set(err, "the recording is in the other byte order");
}

static bool is_timed(const struct pt_trace *trace)
{
	return trace->has_tsc && trace->origin.clock.known;
}

static uint64_t ticks_of(const struct trace_clock *clock, uint64_t ns)
{
	if (!clock->mult)
		return ns;
	return MIN((__extension__(unsigned __int128) ns << clock->shift) / clock->mult, UINT64_MAX);
}

static void plan_instructions(struct pt_trace *trace, const struct aux_setup *setup,
			      struct perf_event_attr attr)
{
	const struct itrace *itrace = setup->itrace;
	struct pt_synthesis_plan *plan = &trace->plan;

	attr.config = PERF_COUNT_HW_INSTRUCTIONS;
	attr.sample_period = itrace->unit == ITRACE_NANOSECONDS ?
				     ticks_of(&trace->origin.clock, itrace->period) :
				     itrace->period;
	plan->period = MAX(attr.sample_period, 1);
	plan->period_is_time = attr.sample_period && itrace->unit != ITRACE_INSTRUCTION_COUNT;
	/* perf rounds down too, so both sample as often. */
	if (plan->period_is_time)
		plan->period = UINT64_C(1) << (63 - __builtin_clzll(plan->period));
	plan->instruction_event = trace_origin_add_event(&trace->origin, setup->events, attr);
}

static void add_context_fields(const struct pt_synthesis_plan *plan, struct perf_event_attr *attr)
{
	attr->sample_type |= (plan->chain_length ? PERF_SAMPLE_CALLCHAIN : 0) |
			     (plan->history_length ? PERF_SAMPLE_BRANCH_STACK : 0);
}

static void plan_samples(struct pt_trace *trace, const struct aux_setup *setup)
{
	const struct itrace *itrace = setup->itrace;
	const uint32_t kinds = trace->flow_kinds;
	struct pt_synthesis_plan *plan = &trace->plan;
	struct perf_event_attr attr = {
		.sample_type = (is_timed(trace) ? PERF_SAMPLE_TIME : 0) |
			       (trace->is_per_cpu ? PERF_SAMPLE_CPU : 0),
	};
	struct perf_event_attr branches = { .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
					    .sample_period = 1,
					    .sample_type = attr.sample_type | PERF_SAMPLE_ADDR };

	plan->gaps = kinds & ITRACE_ERRORS;
	plan->chain_length = kinds & ITRACE_CALL_CHAINS ? itrace->chain_length : 0;
	plan->history_length = kinds & ITRACE_BRANCH_HISTORY ? itrace->history_length : 0;
	plan->branch_flags =
		(kinds & ITRACE_CALLS ? PT_BRANCH_CALL | PT_BRANCH_ASYNC | PT_BRANCH_END : 0) |
		(kinds & ITRACE_RETURNS ? PT_BRANCH_RETURN | PT_BRANCH_BEGIN : 0);
	if (kinds & ITRACE_BRANCHES && !plan->branch_flags)
		plan->branch_flags = PT_BRANCH_TAKEN;
	if (plan->branch_flags)
		plan->branch_event =
			trace_origin_add_event(&trace->origin, setup->events, branches);
	add_context_fields(plan, &attr);
	if (kinds & ITRACE_INSTRUCTIONS)
		plan_instructions(trace, setup, attr);
	ARRAY_FOR_EACH(event, &setup->events->list)
		if (event->attr.aux_output)
			add_context_fields(plan, &event->attr);
}

static bool has_recurring_threads(const struct switches *switches)
{
	SCOPED(hash_table) seen = { 0 };
	struct seen_thread {
		uint64_t key;
	};

	ARRAY_FOR_EACH(change, &switches->list)
		HASH_INSERT(&seen, struct seen_thread, &(uint64_t){ change->tid });
	return seen.count < switches->list.count;
}

static void open_flow(struct pt_trace *trace, const struct aux_setup *setup)
{
	const struct machine *machine = setup->machine;
	struct error why;

	if (!trace->flow_kinds && *setup->source != SOURCE_PT)
		return;
	if (check_flow(trace, &why))
		trace->library =
			pt_library_open(&trace->rates, machine->file->features.cpuid, &why);
	if (!trace->library) {
		if (trace->flow_kinds & ~ITRACE_ERRORS)
			notes_warn(setup->notes,
				   "The control flow of this Intel PT trace is left out: %s.",
				   why.text);
		trace->flow_kinds = 0;
		return;
	}
	trace->plan.flow = (struct pt_flow_setup){
		&trace->origin, trace->library, pt_binaries_new(machine, setup->binaries),
		!(trace->origin.event->attr.config & CONFIG_NO_RETURN_COMPRESSION)
	};
	trace->plan.rates = &trace->rates;
	trace->plan.pebs = &trace->pebs;
	if (trace->origin.clock.known && trace->is_per_cpu &&
	    has_recurring_threads(&machine->switches))
		trace->plan.slices = pt_slice_stacks_new(&machine->switches);
	plan_samples(trace, setup);
	*setup->whole_streams = true;
	*setup->has_callers = *setup->source == SOURCE_PT;
}

/* Where a trace carries PEBS samples, those are what it was recorded for. */
static bool choose_kinds(struct pt_trace *trace, const struct aux_setup *setup, struct error *err)
{
	if (!trace->pebs.event_count && setup->flow_itrace &&
	    !itrace_parse(setup->itrace, setup->flow_itrace, err))
		return false;
	if (!trace->pebs.event_count || !setup->itrace->defaulted)
		trace->flow_kinds = setup->itrace->kinds & FLOW_KINDS;
	return true;
}

static bool traced_thread_execs(const struct aux_setup *setup)
{
	const struct timeline *timeline = setup->machine->timeline;

	ARRAY_FOR_EACH(chunk, &setup->index->aux_chunks) {
		const struct task *last = timeline_task(timeline, chunk->tid, TIME_UNKNOWN);
		uint64_t since_ns = last ? timeline_owner(timeline, last->owner)->from_ns : 0;
		const struct task *before =
			since_ns ? timeline_task(timeline, chunk->tid, since_ns - 1) : NULL;
		size_t mappings = 0;

		if (before)
			timeline_owner_mappings(timeline, before->owner, &mappings);
		if (mappings)
			return true;
	}
	return false;
}

static void warn_of_omissions(const struct pt_trace *trace, const struct aux_setup *setup)
{
	const struct itrace *itrace = setup->itrace;

	if (!trace->pebs.event_count && !itrace->defaulted &&
	    itrace->kinds & (ITRACE_AUX_OUTPUT | ITRACE_MEMORY))
		notes_warn(setup->notes, "This Intel PT trace has no PEBS blocks, as no event was "
					 "recorded with aux-output.");
	if (trace->pebs.kinds && !trace->origin.clock.known && !itrace->timeless)
		notes_warn(
			setup->notes,
			"Nothing converts the Intel PT timestamps, so samples have no time and are "
			"matched against the final mappings.");
	if (trace->flow_kinds && !is_timed(trace) && traced_thread_execs(setup))
		notes_warn(
			setup->notes,
			"The trace has no time, so the flow before an exec is followed through the "
			"last program's code, and is wrong or missing. Record with tsc=1.");
	if (trace->flow_kinds & CONTEXT_KINDS && !trace->plan.period && !trace->pebs.kinds)
		notes_warn(setup->notes, "--itrace=g and l add to the samples of i, M and o only.");
}

static void close_trace(void *opened)
{
	struct pt_trace *trace = opened;

	pt_slice_stacks_free(trace->plan.slices);
	pt_binaries_free(trace->plan.flow.binaries);
	pt_library_close(trace->library);
	pt_pebs_fini(&trace->pebs);
	free(trace);
}

static void *open_trace(const struct aux_setup *setup, struct error *err)
{
	struct pt_trace *trace = xcalloc(1, sizeof(*trace));
	struct cursor info = setup->info;

	trace_origin_init(&trace->origin, setup, &info);
	take_info(trace, &info);
	pt_pebs_init(&trace->pebs, &trace->origin, setup);
	if (!choose_kinds(trace, setup, err)) {
		close_trace(trace);
		return NULL;
	}
	open_flow(trace, setup);
	warn_of_omissions(trace, setup);
	return trace;
}

static bool makes_chains(const struct pt_trace *trace, bool wants_callers)
{
	return wants_callers && trace->library && (trace->plan.chain_length || trace->pebs.kinds);
}

static unsigned plan_scan(const void *opened, bool wants_callers)
{
	const struct pt_trace *trace = opened;
	bool chains = makes_chains(trace, wants_callers);

	return (chains || trace->flow_kinds ? AUX_FOLLOWS_FLOW : 0) |
	       (chains && trace->plan.slices && !trace->surveyed ? AUX_NEEDS_SURVEY : 0);
}

static void end_survey(void *opened)
{
	struct pt_trace *trace = opened;

	pt_slice_stacks_link(trace->plan.slices);
	trace->surveyed = true;
}

static size_t decode(const void *opened, void *state, struct aux_reader *reader,
		     struct mem_sample *samples, size_t room, struct aux_counts *counts)
{
	const struct pt_trace *trace = opened;
	const struct pt_walk_setup setup = { &trace->rates, reader->run.chunks->reference, counts };
	struct pt_run *run = state;
	size_t count = 0;

	reader->wants_callers = makes_chains(trace, reader->wants_callers);
	if (!run->synthesis && (reader->wants_callers || trace->flow_kinds))
		run->synthesis = pt_synthesis_new(&trace->plan, reader, counts);
	if (run->synthesis)
		return pt_synthesis_run(run->synthesis, samples, room, counts);
	while (trace->pebs.kinds && count + PT_MAX_SAMPLES_OF_A_BLOCK <= room &&
	       pt_walk_next_block(&run->walk, &setup, reader))
		count += pt_pebs_samples(&trace->pebs, &run->walk, reader->run.chunks,
					 samples + count);
	return count;
}

static void release(void *state)
{
	pt_synthesis_free(((struct pt_run *)state)->synthesis);
}

static bool can_cut(struct cursor tail UNUSED, struct cursor head)
{
	while (head.left && !*head.next)
		cursor_u8(&head);
	return head.left && pt_find_psb(head) == head.next;
}

static void conclude(const void *opened, const struct aux_counts *counts, struct notes *notes)
{
	const struct pt_trace *trace = opened;

	if (trace->pebs.kinds && !counts->records)
		notes_warn(notes,
			   "This Intel PT trace has no PEBS blocks, so it gives no samples.");
	if (!trace->library)
		return;
	/* Threads met the binaries in any order. */
	notes_begin_sorting(notes);
	ARRAY_FOR_EACH(note, &trace->plan.flow.binaries->notes.list)
		notes_add(notes, note->level, "%s", note->text);
	notes_end_sorting(notes);
}

const struct aux_decoder pt_decoder = {
	.kind = AUX_KIND_PT,
	.name = "Intel PT",
	.itrace_kinds = ITRACE_AUX_OUTPUT | ITRACE_MEMORY | FLOW_KINDS,
	.open = open_trace,
	.close = close_trace,
	.can_cut = can_cut,
	.state_size = sizeof(struct pt_run),
	.release = release,
	.decode = decode,
	.plan_scan = plan_scan,
	.end_survey = end_survey,
	.conclude = conclude,
};
