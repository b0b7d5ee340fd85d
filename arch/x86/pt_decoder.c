// SPDX-License-Identifier: GPL-2.0-only
/* Turns the PEBS blocks of an Intel PT trace into samples of the events that wrote them. */
#include "arch/x86/pt.h"
#include "arch/x86/pt_trace.h"
#include "arch/x86/pt_walk.h"
#include "util/sample/source.h"

enum {
	MAX_SAMPLES_OF_A_BLOCK = 64
};

_Static_assert((int)MAX_SAMPLES_OF_A_BLOCK <= (int)AUX_BATCH_MIN, "a block must fit in a batch");

/* What all samples of a block share. */
static struct mem_sample common_part(const struct pt_trace *trace, const struct pt_walk *walk,
				     const struct aux_chunk *chunk)
{
	const struct pebs_block *block = &walk->block;
	enum pebs_item ip_item = pebs_block_has(block, PEBS_IP) ? PEBS_IP : PEBS_RIP;
	uint64_t ip = pebs_block_has(block, ip_item) ? block->items[ip_item] : walk->last_ip;
	uint64_t ticks = pebs_block_has(block, PEBS_TSC) ? block->items[PEBS_TSC] : walk->time.now;
	uint64_t time_ns = trace_origin_time_ns(&trace->origin, ticks);

	return (struct mem_sample){
		.time_ns = time_ns,
		.ip = ip,
		.pid = -1,
		.tid = trace_origin_thread(&trace->origin, chunk, time_ns),
		.cpu = chunk->cpu,
		/* The register and the FUP name the instruction after the access. */
		.misc = trace_origin_cpu_mode(&trace->origin, ip) |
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
static bool fill_for_event(struct mem_sample *sample, const struct pt_trace *trace,
			   const struct pebs_block *block, uint16_t position)
{
	const struct event *event = &trace->origin.machine->file->events.list.items[position];
	const struct pebs_format *format = &trace->formats[position];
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
	return trace->kinds & ITRACE_AUX_OUTPUT ||
	       (event_has_memory_samples(event) &&
		(sample->addr || format->operation != PERF_MEM_OP_NA));
}

/* One sample for each counter that is bound; where none is, one of the first event. */
static size_t fill_samples(const struct pt_trace *trace, const struct pt_walk *walk,
			   const struct aux_chunk *chunk, struct mem_sample *samples)
{
	const struct mem_sample common = common_part(trace, walk, chunk);
	size_t count = 0;
	bool bound = false;

	for (uint64_t bits = walk->block.items[PEBS_COUNTERS]; bits; bits &= bits - 1) {
		const struct pt_binding *binding = pt_bindings_find(
			&trace->bindings, chunk->stream, __builtin_ctzll(bits), common.time_ns);

		if (!binding)
			continue;
		bound = true;
		samples[count] = common;
		count += fill_for_event(&samples[count], trace, &walk->block, binding->event);
	}
	if (bound)
		return count;
	*samples = common;
	return fill_for_event(samples, trace, &walk->block, trace->first_output);
}

static size_t decode(const void *opened, void *state, struct aux_reader *reader,
		     struct mem_sample *samples, size_t room, struct aux_counts *counts)
{
	const struct pt_trace *trace = opened;
	size_t count = 0;

	while (trace->kinds && count + MAX_SAMPLES_OF_A_BLOCK <= room &&
	       pt_walk_next_block(state, &trace->rates, reader, counts)) {
		counts->records++;
		count += fill_samples(trace, state, reader->run.chunks, samples + count);
	}
	return count;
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

	if (trace->kinds && !counts->records)
		notes_warn(notes,
			   "This Intel PT trace has no PEBS blocks, so it gives no samples.");
}

const struct aux_decoder pt_decoder = {
	.kind = AUX_KIND_PT,
	.name = "Intel PT",
	.itrace_kinds = ITRACE_AUX_OUTPUT | ITRACE_MEMORY,
	.open = pt_trace_open,
	.close = pt_trace_close,
	.can_cut = can_cut,
	.state_size = sizeof(struct pt_walk),
	.decode = decode,
	.conclude = conclude,
};
