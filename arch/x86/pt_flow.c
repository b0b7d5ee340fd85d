// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trace holds only what the code does not tell: a bit for each conditional branch, the target of
 * each indirect one, and events such as interrupts. So the flow walks the code from a known address
 * and asks the trace at each such branch. A return to the last call is sent as a mere "taken" bit,
 * so the flow keeps a stack of return addresses.
 *
 *	10: call 20	20: jz 30	22: nop		23: ret
 *
 * From 10, the bits "not taken, taken" give the steps 10 -> 20, {20}, and {22, 23} -> 15.
 *
 * An event is announced as soon as the bits before it are used up, which is before the code has
 * reached its address. It is held, and applied there. If the walk comes to a branch that needs the
 * trace first, code and trace disagree. That, missing code, an overflow and a bad packet are gaps:
 * the flow then drops bits until the trace gives an address again.
 *
 * libipt's own instruction decoder does the same walk, but in an image that the caller must keep up
 * to date and in one buffer. Here the code is looked up by thread and time, a block at once.
 */
#include "arch/x86/pt_flow.h"

#include <assert.h>

#include "arch/x86/pt_time.h"

enum {
	MAX_LOOK_AHEAD_BLOCKS = 256
};

void pt_flow_init(struct pt_flow *flow, const struct pt_flow_setup *setup,
		  const struct aux_chunk *chunk)
{
	const struct task *task =
		timeline_task(setup->origin->machine->timeline, chunk->tid, TIME_UNKNOWN);

	*flow = (struct pt_flow){
		.time_ns = TIME_UNKNOWN,
		.tid = chunk->tid,
		.owner = task ? task->owner : OWNER_UNKNOWN,
		.query = { setup->library, .next = PT_NEXT_END },
		.origin = setup->origin,
		.chunk = chunk,
		.compresses_returns = setup->compresses_returns,
		.code = { setup->binaries },
		.bits = 64,
		.extent = { .first_addr = 1 },
	};
}

static void find_thread(struct pt_flow *flow, bool starting)
{
	const struct machine *machine = flow->origin->machine;
	const int32_t cpu = flow->chunk->cpu;
	const struct cpu_switch *slice =
		switches_find(&machine->switches, cpu, flow->time_ns, NULL);
	const struct cpu_switch *next = switches_next(&machine->switches, cpu, slice);

	/* The kernel restarts a task's trace just before it writes the record of the switch. */
	if (starting && next && slice && slice->out_ns && slice->out_ns <= flow->time_ns) {
		slice = next;
		next = switches_next(&machine->switches, cpu, slice);
	}
	if (flow->slice > slice)
		slice = flow->slice;
	flow->slice = slice;
	flow->tid = slice ? slice->tid : flow->chunk->tid;
	const struct task *task = timeline_task(machine->timeline, flow->tid,
						MAX(flow->time_ns, slice ? slice->time_ns : 0));

	flow->owner = task ? task->owner : OWNER_UNKNOWN;
	flow->thread_until_ns = MIN(next ? next->time_ns : TIME_UNKNOWN, task ? task->until_ns : 0);
	flow->extent = (struct mapping_extent){ .first_addr = 1 };
}

/* @starting: tracing may just have been turned on. */
static void set_time(struct pt_flow *flow, uint64_t tsc, bool starting)
{
	if (!tsc || tsc == flow->tsc || !flow->origin->clock.known)
		return;
	flow->tsc = tsc;
	flow->ticks = MAX(flow->ticks, pt_time_widen(tsc, flow->chunk->reference));
	flow->time_ns = trace_origin_time_ns(flow->origin, flow->ticks);
	if (starting || flow->time_ns >= flow->thread_until_ns)
		find_thread(flow, starting);
}

static void find_mapping(struct pt_flow *flow, uint64_t ip)
{
	const struct timeline *timeline = flow->origin->machine->timeline;
	uint32_t owner = ip >= flow->origin->kernel_start ? OWNER_KERNEL : flow->owner;
	struct mapping_extent *extent = &flow->extent;
	uint64_t time_ns = flow->time_ns;

	/* The trace's time lags, so code can seem to run before it is mapped. */
	do {
		*extent = timeline_mapping_extent(timeline, owner, ip, time_ns);
		time_ns = extent->last_ns + 1;
	} while (time_ns && !(extent->mapping && extent->mapping->executable));
	if (!extent->mapping || !extent->mapping->executable)
		*extent = (struct mapping_extent){ NULL, ip, ip };
}

static const struct pt_code_block *find_block(struct pt_flow *flow, uint64_t ip)
{
	const struct mapping_extent *extent = &flow->extent;

	if (ip < extent->first_addr || ip > extent->last_addr || flow->time_ns > extent->last_ns)
		find_mapping(flow, ip);
	if (UNLIKELY(flow->next_bits_ip == ip))
		flow->bits = flow->next_bits;
	if (!extent->mapping || flow->in_guest)
		return NULL;
	return pt_code_find(&flow->code, extent->mapping, ip, flow->bits);
}

static void push_return(struct pt_flow *flow, uint64_t ip)
{
	flow->returns[flow->return_top++ % PT_RETURN_STACK_SIZE] = ip;
	flow->return_count += flow->return_count < PT_RETURN_STACK_SIZE;
}

/* 0 if the call is not known. */
static uint64_t pop_return(struct pt_flow *flow)
{
	if (!flow->return_count)
		return 0;
	flow->return_count--;
	return flow->returns[--flow->return_top % PT_RETURN_STACK_SIZE];
}

static bool lose(struct pt_flow *flow, struct pt_step *step, enum trace_gap_cause cause,
		 uint64_t ip)
{
	if (ip)
		find_mapping(flow, ip);
	*step = (struct pt_step){ PT_STEP_GAP, .branch.from = ip, .cause = cause,
				  .mapping = ip ? flow->extent.mapping : NULL };
	flow->state = PT_FLOW_LOST;
	flow->lacks_code = cause == TRACE_GAP_NO_CODE;
	flow->missing = step->mapping;
	flow->return_count = 0;
	flow->in_transaction = flow->aborted = false;
	return true;
}

static uint64_t known_ip(const struct pt_flow *flow)
{
	return flow->state == PT_FLOW_RUNNING ? flow->ip : 0;
}

static void run_from(struct pt_flow *flow, uint64_t ip)
{
	flow->ip = ip;
	flow->state = ip ? PT_FLOW_RUNNING : PT_FLOW_LOST;
	flow->direct_branches = 0;
}

static bool begin_at(struct pt_flow *flow, struct pt_step *step, uint64_t ip)
{
	run_from(flow, ip);
	step->branch = (struct pt_branch){ .to = ip, .flags = PT_BRANCH_TAKEN | PT_BRANCH_BEGIN };
	return ip;
}

static bool branch_async(struct pt_flow *flow, struct pt_step *step,
			 const struct pt_flow_event *event)
{
	unsigned kind = event->to ? PT_BRANCH_CALL : 0;

	step->branch = (struct pt_branch){
		event->from, event->to, event->from,
		PT_BRANCH_TAKEN | (flow->aborted ? PT_BRANCH_ABORT : PT_BRANCH_ASYNC | kind)
	};
	flow->aborted = false;
	run_from(flow, event->to);
	if (event->kind == PT_EVENT_ASYNC_DISABLE) {
		step->branch.flags |= PT_BRANCH_END;
		flow->state = PT_FLOW_OFF;
	}
	return true;
}

static bool overflow(struct pt_flow *flow, struct pt_step *step, uint64_t resume_ip)
{
	lose(flow, step, TRACE_GAP_OVERFLOW, known_ip(flow));
	if (resume_ip)
		flow->event = (struct pt_flow_event){ PT_EVENT_ENABLE, .to = resume_ip };
	return true;
}

static bool synchronize(struct pt_flow *flow, struct pt_step *step, uint64_t ip)
{
	/* Tracing is off, and no packet said where it ended: the buffer was full. */
	if (!ip && flow->state == PT_FLOW_RUNNING)
		return lose(flow, step, TRACE_GAP_LOST_DATA, flow->ip);
	if (ip)
		run_from(flow, ip);
	return false;
}

/* True if that makes a step. */
static bool apply_event(struct pt_flow *flow, struct pt_step *step)
{
	const struct pt_flow_event event = flow->event;
	bool starting = event.is_status || event.kind == PT_EVENT_ENABLE;

	flow->event.kind = PT_EVENT_NONE;
	/* The events that are not listed first come ahead of the code, so their time is too late.
	 */
	if (event.kind <= PT_EVENT_STOP || event.is_status)
		set_time(flow, event.tsc, starting);
	switch (event.kind) {
	case PT_EVENT_SYNC:
		return synchronize(flow, step, event.from);
	case PT_EVENT_ENABLE:
		return begin_at(flow, step, event.to);
	case PT_EVENT_ASYNC_DISABLE:
	case PT_EVENT_INTERRUPT:
		return branch_async(flow, step, &event);
	case PT_EVENT_OVERFLOW:
		return overflow(flow, step, event.to);
	case PT_EVENT_DISABLE:
	case PT_EVENT_STOP:
		flow->state = PT_FLOW_OFF;
		return false;
	case PT_EVENT_MODE:
		flow->next_bits = event.value;
		flow->next_bits_ip = event.to;
		if (event.is_status || flow->state != PT_FLOW_RUNNING)
			flow->bits = event.value;
		return false;
	case PT_EVENT_TRANSACTION:
		flow->in_transaction = event.value == PT_TRANSACTION_OPEN;
		flow->aborted = event.value == PT_TRANSACTION_ABORTED;
		return false;
	case PT_EVENT_GUEST:
		flow->in_guest = event.value;
		return false;
	default:
		step->kind = event.kind == PT_EVENT_EXSTOP ? PT_STEP_EXSTOP : PT_STEP_CODE;
		return event.kind == PT_EVENT_EXSTOP;
	}
}

static bool event_is_due(const struct pt_flow *flow)
{
	const struct pt_flow_event *event = &flow->event;

	if (flow->state != PT_FLOW_RUNNING)
		return true;
	return event->kind != PT_EVENT_DISABLE && (!event->from || event->from == flow->ip);
}

/* While the address is unknown, bits mean nothing. True if that makes a step. */
static bool skip_branch(struct pt_flow *flow, struct pt_step *step)
{
	uint64_t target = 0;
	bool taken;
	enum pt_answer answer = pt_query_taken(&flow->query, &taken);

	if (answer == PT_OTHER_KIND)
		answer = pt_query_target(&flow->query, &target);
	if (answer != PT_ANSWERED) {
		flow->packet_was_bad = true;
		flow->query.next = PT_NEXT_END;
		return false;
	}
	set_time(flow, pt_query_tsc(&flow->query), false);
	/* No branch is traced while tracing is off, so the packet that turned it on is missing. */
	if (flow->state == PT_FLOW_OFF) {
		if (target)
			flow->event = (struct pt_flow_event){ PT_EVENT_ENABLE, .to = target };
		return lose(flow, step, TRACE_GAP_MISMATCH, 0);
	}
	/* A stay in one binary that is missing is one gap, however often it branches. */
	if (target && flow->lacks_code && !find_block(flow, target) &&
	    flow->extent.mapping == flow->missing)
		return false;
	return target && begin_at(flow, step, target);
}

/* Brent's test: without input from the trace, an address that comes back does so for ever. */
static bool loops_for_ever(struct pt_flow *flow, uint64_t target)
{
	uint64_t count = ++flow->direct_branches;

	if (count > 1 && target == flow->loop_ip)
		return true;
	if (!(count & (count - 1)))
		flow->loop_ip = target;
	return false;
}

/* Sets *@to, which stays 0 for a branch that is not taken. PT_OTHER_KIND is any disagreement. */
static enum pt_answer ask_trace(struct pt_flow *flow, const struct pt_code_block *block,
				uint64_t *to)
{
	uint64_t caller = block->exit == PT_EXIT_RETURN ? pop_return(flow) : 0;
	enum pt_answer answer;
	bool taken;

	if (block->exit == PT_EXIT_CONDITIONAL) {
		answer = pt_query_taken(&flow->query, &taken);
		*to = taken ? block->target : 0;
		return answer;
	}
	if (block->exit == PT_EXIT_RETURN && flow->compresses_returns) {
		answer = pt_query_taken(&flow->query, &taken);
		*to = caller;
		if (answer != PT_OTHER_KIND)
			return answer == PT_ANSWERED && !(taken && caller) ? PT_OTHER_KIND : answer;
	}
	answer = pt_query_target(&flow->query, to);
	return answer == PT_ANSWERED && !*to ? PT_OTHER_KIND : answer;
}

/* An address filter ends the trace at any branch; else only those that need the trace can. */
static bool ends_trace(const struct pt_flow *flow, const struct pt_code_block *block)
{
	const struct pt_flow_event *event = &flow->event;

	if (event->kind != PT_EVENT_DISABLE)
		return false;
	if (block->exit <= PT_EXIT_CALL)
		return event->to == block->target;
	return block->exit != PT_EXIT_CONDITIONAL || !event->to || event->to == block->target ||
	       event->to == pt_code_block_ip(block, block->count);
}

static bool take_exit(struct pt_flow *flow, struct pt_step *step)
{
	static const uint8_t flags_of_exit[] = {
		[PT_EXIT_CALL] = PT_BRANCH_CALL,	 [PT_EXIT_INDIRECT_CALL] = PT_BRANCH_CALL,
		[PT_EXIT_FAR_CALL] = PT_BRANCH_CALL,	 [PT_EXIT_RETURN] = PT_BRANCH_RETURN,
		[PT_EXIT_FAR_RETURN] = PT_BRANCH_RETURN,
	};
	const struct pt_code_block *block = step->block;
	struct pt_branch *branch = &step->branch;

	*branch =
		(struct pt_branch){ pt_code_block_ip(block, block->count - 1), block->target,
				    pt_code_block_ip(block, block->count),
				    PT_BRANCH_TAKEN | flags_of_exit[block->exit] |
					    (flow->in_transaction ? PT_BRANCH_IN_TRANSACTION : 0) };
	if (UNLIKELY(ends_trace(flow, block))) {
		branch->to = flow->event.to;
		branch->flags |= PT_BRANCH_END;
		if (block->exit == PT_EXIT_RETURN)
			pop_return(flow);
		apply_event(flow, step);
		return true;
	}
	if (block->exit <= PT_EXIT_CALL) {
		if (loops_for_ever(flow, block->target))
			return lose(flow, step, TRACE_GAP_ENDLESS_LOOP, block->target);
	} else {
		enum pt_answer answer =
			flow->event.kind ? PT_OTHER_KIND : ask_trace(flow, block, &branch->to);

		if (answer != PT_ANSWERED)
			return lose(flow, step,
				    answer == PT_BAD_PACKET ? TRACE_GAP_BAD_PACKET :
							      TRACE_GAP_MISMATCH,
				    branch->from);
		flow->direct_branches = 0;
		if (flow->origin->clock.known)
			set_time(flow, pt_query_tsc(&flow->query), false);
	}
	/* A call of the next instruction only fetches its address, and the hardware ignores it. */
	if (block->exit == PT_EXIT_INDIRECT_CALL ||
	    (block->exit == PT_EXIT_CALL && branch->to != branch->next_ip))
		push_return(flow, branch->next_ip);
	flow->ip = branch->to ? branch->to : branch->next_ip;
	if (!branch->to)
		branch->flags = 0;
	return true;
}

static bool walk_block(struct pt_flow *flow, struct pt_step *step)
{
	const struct pt_code_block *block = find_block(flow, flow->ip);

	if (!block)
		return lose(flow, step, TRACE_GAP_NO_CODE, flow->ip);
	step->block = block;
	step->count = flow->event.kind ? pt_code_block_find(block, flow->event.from) : block->count;
	assert(step->count);
	if (step->count == block->count && block->exit)
		return take_exit(flow, step);
	flow->ip = pt_code_block_ip(block, step->count);
	return true;
}

void pt_flow_feed(struct pt_flow *flow, uint8_t *bytes, size_t size)
{
	assert(!flow->event.kind && flow->query.next == PT_NEXT_END);
	flow->packet_was_bad = pt_query_start(&flow->query, bytes, size, &flow->event);
	if (flow->packet_was_bad)
		flow->event.kind = PT_EVENT_NONE;
}

bool pt_flow_next(struct pt_flow *flow, struct pt_step *step)
{
	*step = (struct pt_step){ PT_STEP_CODE, .start_ns = flow->time_ns };
	for (;;) {
		if (UNLIKELY(flow->packet_was_bad)) {
			flow->packet_was_bad = false;
			return lose(flow, step, TRACE_GAP_BAD_PACKET, known_ip(flow));
		}
		if (flow->event.kind && event_is_due(flow)) {
			if (apply_event(flow, step))
				return true;
			step->start_ns = flow->time_ns;
		} else if (!flow->event.kind && flow->query.next == PT_NEXT_END) {
			return false;
		} else if (!flow->event.kind && flow->query.next == PT_NEXT_EVENT) {
			flow->packet_was_bad = pt_query_event(&flow->query, &flow->event);
		} else if (flow->state == PT_FLOW_RUNNING) {
			return walk_block(flow, step);
		} else if (skip_branch(flow, step)) {
			return true;
		}
	}
}

void pt_flow_lose_data(struct pt_flow *flow, struct pt_step *step)
{
	lose(flow, step, TRACE_GAP_LOST_DATA, known_ip(flow));
}

int pt_flow_look_ahead(struct pt_flow *flow, uint64_t ip, uint64_t *calls, unsigned room)
{
	uint64_t at = known_ip(flow);
	unsigned count = 0;

	for (int i = 0; at && i < MAX_LOOK_AHEAD_BLOCKS && count < room; i++) {
		const struct pt_code_block *block = find_block(flow, at);

		if (block && pt_code_block_find(block, ip) < block->count)
			return count;
		if (!block || block->exit > PT_EXIT_CALL)
			break;
		uint64_t next_ip = pt_code_block_ip(block, block->count);

		at = block->exit ? block->target : next_ip;
		if (block->exit == PT_EXIT_CALL && at != next_ip)
			calls[count++] = next_ip;
	}
	return -1;
}

void pt_flow_fini(struct pt_flow *flow)
{
	pt_query_fini(&flow->query);
	pt_code_fini(&flow->code);
}
