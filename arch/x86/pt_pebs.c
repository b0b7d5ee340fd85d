// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pt_pebs.h"

#include "util/sample/source.h"

/* What all samples of a block share. */
static struct mem_sample common_part(const struct pt_pebs *pebs, const struct pt_walk *walk,
				     const struct aux_chunk *chunk)
{
	const struct pebs_block *block = &walk->block;
	enum pebs_item ip_item = pebs_block_has(block, PEBS_IP) ? PEBS_IP : PEBS_RIP;
	uint64_t ip = pebs_block_has(block, ip_item) ? block->items[ip_item] : walk->last_ip;
	uint64_t ticks = pebs_block_has(block, PEBS_TSC) ? block->items[PEBS_TSC] : walk->time.now;
	uint64_t time_ns = trace_origin_time_ns(pebs->origin, ticks);

	return (struct mem_sample){
		.time_ns = time_ns,
		.ip = ip,
		.pid = -1,
		.tid = trace_origin_thread(pebs->origin, chunk, time_ns),
		.cpu = chunk->cpu,
		/* The register and the FUP name the instruction after the access. */
		.misc = trace_origin_cpu_mode(pebs->origin, ip) |
			(ip_item == PEBS_IP ? PERF_RECORD_MISC_EXACT_IP : 0),
	};
}

/* Newer cores put the access's latency in the upper half, and the instruction's in the lower. */
static void set_weights(struct mem_sample *sample, const struct pebs_block *block)
{
	uint64_t latency = block->items[PEBS_LATENCY];

	sample->weight = latency >> 32 ? (uint16_t)(latency >> 32) : latency;
	sample->weight2 = latency >> 32 ? latency : 0;
	if (!sample->weight)
		sample->weight = block->items[PEBS_TRANSACTION];
}

/* False if the sample was not asked for. */
static bool fill_for_event(struct mem_sample *sample, const struct pt_pebs *pebs,
			   const struct pebs_block *block, uint16_t position)
{
	const struct event *event = &pebs->origin->machine->file->events.list.items[position];
	const struct pebs_format *format = &pebs->formats[position];
	uint64_t fields = event->attr.sample_type;

	sample->event = position;
	sample->period = event->attr.freq ? 0 : event->attr.sample_period;
	if (fields & PERF_SAMPLE_ADDR)
		sample->addr = block->items[PEBS_ADDRESS];
	if (fields & PERF_SAMPLE_WEIGHT_TYPE)
		set_weights(sample, block);
	if (fields & PERF_SAMPLE_DATA_SRC)
		sample->data_src = pebs_data_src(format, pebs_block_has(block, PEBS_SOURCE) ?
								 &block->items[PEBS_SOURCE] :
								 NULL);
	return pebs->kinds & ITRACE_AUX_OUTPUT ||
	       (event_has_memory_samples(event) &&
		(sample->addr || format->operation != PERF_MEM_OP_NA));
}

/* One sample for each counter that is bound; where none is, one of the first event. */
size_t pt_pebs_samples(const struct pt_pebs *pebs, const struct pt_walk *walk,
		       const struct aux_chunk *chunk, struct mem_sample *samples)
{
	const struct mem_sample common = common_part(pebs, walk, chunk);
	size_t count = 0;
	bool bound = false;

	for (uint64_t bits = walk->block.items[PEBS_COUNTERS]; bits; bits &= bits - 1) {
		const struct pt_binding *binding = pt_bindings_find(
			&pebs->bindings, chunk->stream, __builtin_ctzll(bits), common.time_ns);

		if (!binding)
			continue;
		bound = true;
		samples[count] = common;
		count += fill_for_event(&samples[count], pebs, &walk->block, binding->event);
	}
	if (bound)
		return count;
	*samples = common;
	return fill_for_event(samples, pebs, &walk->block, pebs->first_event);
}

static void add_output(struct pt_pebs *pebs, size_t position, const struct aux_setup *setup)
{
	const struct perfdata *file = setup->machine->file;
	const struct event *event = &file->events.list.items[position];

	pebs->formats[position] = pebs_format_of(&event->attr, file->features.cpuid);
	if (!pebs->event_count++)
		pebs->first_event = position;
	if (!pebs->kinds || !event_has_memory_samples(event))
		return;
	*setup->source = SOURCE_PT;
	if (!pebs->formats[position].core)
		notes_remark(
			setup->notes,
			"The samples of %s have no cache level: memprof knows none for this event "
			"in a PT trace of this CPU.",
			event->name);
}

void pt_pebs_init(struct pt_pebs *pebs, const struct trace_origin *origin,
		  const struct aux_setup *setup)
{
	const struct perfdata *file = setup->machine->file;

	pebs->origin = origin;
	pebs->kinds = setup->itrace->kinds & (ITRACE_AUX_OUTPUT | ITRACE_MEMORY);
	pebs->formats = xcalloc(file->events.list.count, sizeof(*pebs->formats));
	for (size_t i = 0; i < file->events.list.count; i++)
		if (file->events.list.items[i].attr.aux_output)
			add_output(pebs, i, setup);
	if (!pebs->event_count)
		pebs->kinds = 0;
	if (pebs->event_count < 2)
		return;
	pt_bindings_init(&pebs->bindings, file, setup->index);
	if (pebs->kinds && !pebs->bindings.list.count)
		notes_warn(setup->notes,
			   "The recording does not say which event each PEBS block is from, so all "
			   "count as %s.",
			   file->events.list.items[pebs->first_event].name);
}

void pt_pebs_fini(struct pt_pebs *pebs)
{
	pt_bindings_fini(&pebs->bindings);
	free(pebs->formats);
}
