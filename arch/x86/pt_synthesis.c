// SPDX-License-Identifier: GPL-2.0-only
/*
 * A run is read a segment at a time, from one PSB to the next. libipt does not know PEBS blocks, so
 * they are taken out first: their items become PAD packets, and the packet that ends a block
 * becomes EXSTOP, which has the same size and binds the same FUP. The flow reports each EXSTOP in
 * its place, and the samples of the blocks before that offset then get the stack of that moment.
 */
#include "arch/x86/pt_synthesis.h"

#include <assert.h>

enum {
	MAX_SAMPLES_OF_A_STEP = PT_BLOCK_MAX + 2,
	BRANCH_ENTRY_WORDS = 3,
	BRANCH_ENTRY_IN_TRANSACTION = 1 << 2,
	BRANCH_ENTRY_ABORT = 1 << 3,
	EXSTOP_OPCODE = 0x62,
	MAX_CALLS_AHEAD = 16,
};

_Static_assert((int)MAX_SAMPLES_OF_A_STEP <= (int)AUX_BATCH_MIN, "a step must fit in a batch");

struct waiting_sample {
	size_t offset; /* of its block's end in the segment */
	uint64_t next_ip; /* where the core was after the access, or 0 */
	struct mem_sample sample;
};

/* Chooses the instructions that get a sample. */
struct instruction_timer {
	uint64_t since_sample;
	/* For a period in time. Between two timing packets an instruction counts as a tick. */
	uint64_t ticks, clock, due;
	bool running;
};

struct pt_synthesis {
	const struct pt_synthesis_plan *plan;
	struct aux_reader *reader;
	struct pt_flow flow;
	struct buffer segment;
	size_t next_truncation;
	bool data_lost, starts_after_loss;

	struct pt_walk walk;
	ARRAY(struct waiting_sample) waiting;
	size_t next_waiting, due_offset;
	bool due_have_callers;

	struct instruction_timer timer;
	bool keeps_stack;
	struct pt_stack stack;
	struct pt_branch last_branch;
	uint64_t (*history)[BRANCH_ENTRY_WORDS]; /* a ring */
	uint64_t history_count;
};

struct pt_synthesis *pt_synthesis_new(const struct pt_synthesis_plan *plan,
				      struct aux_reader *reader, struct aux_counts *counts)
{
	struct pt_synthesis *synthesis = xcalloc(1, sizeof(*synthesis));

	synthesis->plan = plan;
	synthesis->reader = reader;
	synthesis->starts_after_loss = reader->run.after_gap && !plan->is_snapshot;
	synthesis->timer.due = plan->period;
	synthesis->keeps_stack = reader->wants_callers;
	synthesis->stack = (struct pt_stack){ reader->wants_callers ? plan->slices : NULL,
					      reader->surveys, reader->run.after_gap };
	if (plan->history_length)
		synthesis->history = xcalloc(plan->history_length, sizeof(*synthesis->history));
	pt_flow_init(&synthesis->flow, &plan->flow, reader->run.chunks);
	pt_walk_synchronize(&synthesis->walk, reader, counts);
	return synthesis;
}

void pt_synthesis_free(struct pt_synthesis *synthesis)
{
	if (!synthesis)
		return;
	pt_stack_fini(&synthesis->stack);
	pt_flow_fini(&synthesis->flow);
	buffer_fini(&synthesis->segment);
	ARRAY_FREE(&synthesis->waiting);
	free(synthesis->history);
	free(synthesis);
}

static void queue_block(struct pt_synthesis *synthesis, size_t offset)
{
	const struct pt_pebs *pebs = synthesis->plan->pebs;
	struct mem_sample samples[PT_MAX_SAMPLES_OF_A_BLOCK];
	size_t count = pt_pebs_samples(pebs, &synthesis->walk, synthesis->flow.chunk, samples);

	for (size_t i = 0; i < count && pebs->kinds && !synthesis->reader->surveys; i++)
		ARRAY_PUSH(&synthesis->waiting,
			   (struct waiting_sample){ offset, synthesis->walk.block.items[PEBS_RIP],
						    samples[i] });
}

static void take_out_blocks(struct pt_synthesis *synthesis, struct aux_counts *counts)
{
	const struct pt_walk_setup setup = { synthesis->plan->rates,
					     synthesis->flow.chunk->reference, counts };
	const struct buffer *segment = &synthesis->segment;
	struct pt_packet packet;
	size_t block_end = 0;

	for (size_t at = 0; at < segment->size && synthesis->walk.synced; at += packet.size) {
		uint8_t *bytes = segment->bytes + at;
		bool completed =
			pt_walk_step(&synthesis->walk, &setup,
				     cursor_of_little_endian(bytes, segment->size - at), &packet);

		if (packet.kind == PT_BBP || packet.kind == PT_BIP)
			memset(bytes, 0, packet.size);
		if (packet.kind == PT_BEP) {
			bytes[1] = EXSTOP_OPCODE | (packet.header & PT_FUP_FOLLOWS);
			block_end = at;
		}
		if (completed)
			queue_block(synthesis, block_end);
	}
	pt_walk_end(&synthesis->walk, counts);
}

/* How much of the segment at @offset precedes a place where the buffer was full. */
static size_t size_before_loss(struct pt_synthesis *synthesis, uint64_t offset)
{
	const struct machine *machine = synthesis->flow.origin->machine;
	const struct aux_chunk *chunk = synthesis->flow.chunk;
	size_t size = synthesis->segment.size;

	synthesis->data_lost = size == PT_SEGMENT_MAX;
	for (; synthesis->next_truncation < machine->truncations.count;
	     synthesis->next_truncation++) {
		const struct aux_truncation *cut =
			&machine->truncations.items[synthesis->next_truncation];

		if (cut->stream_offset > offset + size)
			break;
		if (cut->stream_offset > offset &&
		    (chunk->cpu >= 0 ? cut->cpu == chunk->cpu : cut->tid == chunk->tid)) {
			synthesis->data_lost = true;
			size = cut->stream_offset - offset;
		}
	}
	return size;
}

static bool read_segment(struct pt_synthesis *synthesis, struct aux_counts *counts)
{
	uint64_t offset = aux_reader_offset(synthesis->reader);

	pt_read_segment(synthesis->reader, &synthesis->segment);
	synthesis->waiting.count = synthesis->next_waiting = synthesis->due_offset = 0;
	if (!synthesis->segment.size)
		return false;
	if (synthesis->plan->pebs->event_count)
		take_out_blocks(synthesis, counts);
	pt_flow_feed(&synthesis->flow, synthesis->segment.bytes,
		     size_before_loss(synthesis, offset));
	return true;
}

struct chain {
	uint64_t words[ITRACE_MAX_HISTORY + 1];
	size_t count, room;
	uint64_t marker, kernel_start;
};

/* As in perf, each marker but the first takes the room of a frame. */
static bool chain_add(struct chain *chain, uint64_t ip)
{
	uint64_t marker = ip >= chain->kernel_start ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	bool changes = marker != chain->marker;

	if (chain->count + changes >= chain->room) {
		chain->room = chain->count;
		return false;
	}
	if (changes)
		chain->words[chain->count++] = chain->marker = marker;
	chain->words[chain->count++] = ip;
	return true;
}

static void chain_start(struct chain *chain, const struct pt_synthesis *synthesis, uint64_t ip)
{
	unsigned length = synthesis->plan->chain_length;

	chain->count = chain->marker = 0;
	chain->room = synthesis->keeps_stack ? 1 + (length ? length : ITRACE_MAX_HISTORY) : 0;
	chain->kernel_start = synthesis->flow.origin->kernel_start;
	chain_add(chain, ip);
}

/* Adds the stack, but for its @left_out innermost frames. */
static void chain_add_stack(struct chain *chain, const struct pt_stack *stack, size_t left_out)
{
	for (size_t i = stack->frames.count - MIN(left_out, stack->frames.count);
	     i && chain_add(chain, stack->frames.items[i - 1].return_ip); i--)
		continue;
}

static const uint8_t *make_context(const struct pt_synthesis *synthesis, const struct chain *chain)
{
	unsigned ring = synthesis->plan->history_length;
	size_t branches = MIN(synthesis->history_count, ring);
	size_t words = chain->count + BRANCH_ENTRY_WORDS * branches;
	struct trace_context *context =
		arena_alloc(synthesis->reader->contexts, 1, sizeof(*context) + 8 * words);

	context->chain_words = chain->count;
	context->branch_words = words - chain->count;
	memcpy(context->words, chain->words, 8 * chain->count);
	for (size_t i = 0; i < branches; i++)
		memcpy(&context->words[chain->count + BRANCH_ENTRY_WORDS * i],
		       synthesis->history[(synthesis->history_count - 1 - i) % ring],
		       sizeof(*synthesis->history));
	return (const uint8_t *)context;
}

/*
 * The flow has stopped after the last branch before the block. The access was made by that branch,
 * or in the code that follows it without a packet. If neither holds, it gets no callers.
 */
static void add_callers(struct pt_synthesis *synthesis, const struct waiting_sample *waiting,
			struct chain *chain)
{
	const struct pt_branch *last = &synthesis->last_branch;
	uint64_t ip = waiting->sample.ip, calls[MAX_CALLS_AHEAD];
	int count = pt_flow_look_ahead(&synthesis->flow, ip, calls, COUNT_OF(calls));

	if (last->from == ip && !(last->flags & PT_BRANCH_ASYNC) &&
	    (count < 0 || waiting->next_ip == synthesis->flow.ip)) {
		if (last->flags & PT_BRANCH_RETURN)
			chain_add(chain, last->to);
		chain_add_stack(chain, &synthesis->stack, last->flags & PT_BRANCH_CALL && last->to);
	} else if (count >= 0) {
		while (count)
			chain_add(chain, calls[--count]);
		chain_add_stack(chain, &synthesis->stack, 0);
	}
}

static bool block_is_due(const struct pt_synthesis *synthesis)
{
	return synthesis->next_waiting < synthesis->waiting.count &&
	       synthesis->waiting.items[synthesis->next_waiting].offset < synthesis->due_offset;
}

static struct mem_sample take_waiting(struct pt_synthesis *synthesis)
{
	const struct waiting_sample *waiting = &synthesis->waiting.items[synthesis->next_waiting++];
	struct mem_sample sample = waiting->sample;
	struct chain chain;

	chain_start(&chain, synthesis, sample.ip);
	if (synthesis->keeps_stack && synthesis->due_have_callers &&
	    sample.tid == synthesis->flow.tid)
		add_callers(synthesis, waiting, &chain);
	if (synthesis->keeps_stack || synthesis->history)
		sample.record = make_context(synthesis, &chain);
	return sample;
}

static struct mem_sample flow_sample(const struct pt_flow *flow, uint16_t event, uint64_t ip,
				     uint64_t to)
{
	return (struct mem_sample){
		.time_ns = flow->time_ns,
		.ip = ip,
		.addr = to,
		.period = 1,
		.pid = -1,
		.tid = flow->tid,
		.cpu = flow->chunk->cpu,
		.event = event,
		.misc = trace_origin_cpu_mode(flow->origin, ip ? ip : to),
	};
}

/* How many instructions run up to the next one that is sampled, that one included. */
static uint64_t timer_distance(struct instruction_timer *timer,
			       const struct pt_synthesis_plan *plan)
{
	if (!plan->period_is_time)
		return plan->period - timer->since_sample;
	uint64_t now = timer->clock + !timer->running;

	/* A period that ended while tracing was off gets no sample. */
	if (!timer->running && now >= timer->due) {
		timer->due = (now & -plan->period) + plan->period;
		timer->running = true;
	}
	return now < timer->due ? timer->due - now : 1;
}

static struct mem_sample sample_instruction(struct pt_synthesis *synthesis,
					    const struct pt_step *step, unsigned position)
{
	const struct pt_synthesis_plan *plan = synthesis->plan;
	struct instruction_timer *timer = &synthesis->timer;
	struct mem_sample sample = flow_sample(&synthesis->flow, plan->instruction_event,
					       pt_code_block_ip(step->block, position), 0);

	if (position + 1 < step->count)
		sample.time_ns = step->start_ns;
	sample.period = timer->since_sample;
	timer->since_sample = 0;
	timer->due = MAX(timer->due, timer->clock & -plan->period) + plan->period;
	if (plan->chain_length || plan->history_length) {
		struct chain chain;

		chain_start(&chain, synthesis, sample.ip);
		chain_add_stack(&chain, &synthesis->stack, 0);
		sample.record = make_context(synthesis, &chain);
	}
	return sample;
}

static size_t sample_instructions(struct pt_synthesis *synthesis, const struct pt_step *step,
				  struct mem_sample *samples)
{
	struct instruction_timer *timer = &synthesis->timer;
	size_t count = 0;

	if (timer->ticks != synthesis->flow.ticks)
		timer->clock = timer->ticks = synthesis->flow.ticks;
	for (unsigned done = 0; done < step->count;) {
		uint64_t distance = timer_distance(timer, synthesis->plan);
		unsigned run = MIN(distance, step->count - done);

		assert(run);
		done += run;
		timer->clock += run;
		timer->since_sample += run;
		if (run == distance)
			samples[count++] = sample_instruction(synthesis, step, done - 1);
	}
	if (step->branch.flags & PT_BRANCH_END)
		timer->running = false;
	return count;
}

static void remember_branch(struct pt_synthesis *synthesis, const struct pt_branch *branch)
{
	uint64_t *entry =
		synthesis->history[synthesis->history_count++ % synthesis->plan->history_length];

	entry[0] = branch->from;
	entry[1] = branch->to;
	entry[2] = (branch->flags & PT_BRANCH_IN_TRANSACTION ? BRANCH_ENTRY_IN_TRANSACTION : 0) |
		   (branch->flags & PT_BRANCH_ABORT ? BRANCH_ENTRY_ABORT : 0);
}

static size_t take_gap(struct pt_synthesis *synthesis, const struct pt_step *step,
		       struct mem_sample *sample, struct aux_counts *counts)
{
	const struct pt_flow *flow = &synthesis->flow;
	const struct aux_counts one = { .gaps = 1,
					.first_gap = { flow->time_ns, flow->chunk->payload.offset,
						       step->branch.from, step->mapping, flow->tid,
						       step->cause } };

	aux_counts_add(counts, &one);
	pt_stack_lose(&synthesis->stack);
	synthesis->last_branch.from = synthesis->history_count = 0;
	*sample = flow_sample(flow, EVENT_TRACE_GAP, step->branch.from, 0);
	sample->weight = step->cause;
	return synthesis->plan->gaps;
}

static size_t take_code(struct pt_synthesis *synthesis, const struct pt_step *step,
			struct mem_sample *samples)
{
	const struct pt_synthesis_plan *plan = synthesis->plan;
	const struct pt_branch *branch = &step->branch;
	size_t count = plan->period && !synthesis->reader->surveys ?
			       sample_instructions(synthesis, step, samples) :
			       0;

	if (synthesis->keeps_stack) {
		synthesis->last_branch = *branch;
		pt_stack_follow(&synthesis->stack, branch);
	}
	if (branch->flags && synthesis->history)
		remember_branch(synthesis, branch);
	if (branch->flags & plan->branch_flags)
		samples[count++] =
			flow_sample(&synthesis->flow, plan->branch_event, branch->from, branch->to);
	return count;
}

static size_t take_step(struct pt_synthesis *synthesis, const struct pt_step *step,
			struct mem_sample *samples, struct aux_counts *counts)
{
	const struct pt_flow *flow = &synthesis->flow;
	size_t count = 0;

	if (UNLIKELY(flow->slice != synthesis->stack.slice ||
		     flow->owner != synthesis->stack.owner)) {
		pt_stack_switch(&synthesis->stack, flow);
		synthesis->last_branch.from = synthesis->history_count = 0;
	}
	/* Only the first step gives that gap a time and a thread. */
	if (UNLIKELY(synthesis->starts_after_loss)) {
		synthesis->starts_after_loss = false;
		count = take_gap(synthesis, &(struct pt_step){ .cause = TRACE_GAP_LOST_DATA },
				 samples, counts);
	}
	if (LIKELY(step->kind == PT_STEP_CODE))
		return count + take_code(synthesis, step, samples + count);
	if (step->kind == PT_STEP_GAP)
		return count + take_gap(synthesis, step, samples + count, counts);
	synthesis->due_offset = pt_query_offset(&flow->query);
	synthesis->due_have_callers = true;
	return count;
}

size_t pt_synthesis_run(struct pt_synthesis *synthesis, struct mem_sample *samples, size_t room,
			struct aux_counts *counts)
{
	struct pt_step step;
	size_t count = 0;

	while (count + MAX_SAMPLES_OF_A_STEP <= room) {
		if (UNLIKELY(block_is_due(synthesis))) {
			samples[count++] = take_waiting(synthesis);
		} else if (LIKELY(pt_flow_next(&synthesis->flow, &step))) {
			count += take_step(synthesis, &step, samples + count, counts);
		} else if (synthesis->data_lost) {
			synthesis->data_lost = false;
			pt_flow_lose_data(&synthesis->flow, &step);
			count += take_step(synthesis, &step, samples + count, counts);
		} else if (synthesis->next_waiting < synthesis->waiting.count) {
			/* The flow did not get as far as these. */
			synthesis->due_offset = SIZE_MAX;
			synthesis->due_have_callers = false;
		} else if (count || !read_segment(synthesis, counts)) {
			break;
		}
		if (synthesis->reader->surveys)
			count = 0;
	}
	return count;
}
