// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_trace.h"

#include "arch/arm64/spe_packet.h"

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

static struct perf_event_attr made_up_attr(const struct spe_trace *trace,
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
	struct perf_event_attr attr = made_up_attr(trace, &traced->attr);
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
	trace->instruction_period = MAX(itrace->period, 1);
	*setup->whole_streams = (kinds & ITRACE_INSTRUCTIONS) && trace->instruction_period > 1;
	add_outputs(trace, setup, kinds);
	if (trace->output_count)
		*setup->source = SOURCE_SPE;
	return true;
}

void *spe_trace_open(const struct aux_setup *setup, struct error *err)
{
	struct spe_trace *trace = xcalloc(1, sizeof(*trace));

	if (describe(trace, setup, err))
		return trace;
	spe_trace_close(trace);
	return NULL;
}

void spe_trace_close(void *trace)
{
	spe_cores_fini(&((struct spe_trace *)trace)->cores);
	free(trace);
}
