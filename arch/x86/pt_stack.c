// SPDX-License-Identifier: GPL-2.0-only
/*
 * A call pushes its return address. A return pops down to the frame that it names, which also
 * covers longjmp and exceptions; one that names no frame is of a call that was not seen.
 *
 * Streams are decoded on their own and in any order, but a thread takes its stack from CPU to CPU.
 * So a first pass logs each slice's net effect: the returns that it could not match, and the calls
 * that it left open. Replaying a thread's logs by time then gives the stack at each slice's start.
 *
 *	CPU 0: call a, call b			log: push a, push b
 *	CPU 1: return to b, call c, return to c	log: return to b
 *	CPU 0: ...				starts with a
 *
 * Stacks share their outer frames, as nodes of a tree, so memory grows with the logs alone.
 */
#include "arch/x86/pt_stack.h"

#include <assert.h>

#include "util/base/scoped.h"
#include "util/base/sort.h"

enum {
	MAX_LOGGED_CHANGES = 2 * PT_STACK_MAX
};

static void log_change(struct pt_stack *stack, enum pt_stack_op op, struct pt_frame frame)
{
	if (op == PT_STACK_CLEAR)
		stack->log.changes.count = 0;
	ARRAY_PUSH(&stack->log.changes, (struct pt_stack_change){ op, frame });
}

/* From here on the frames are the log's business, and returns to them are logged too. */
static void log_frames(struct pt_stack *stack)
{
	if (stack->log.changes.count > MAX_LOGGED_CHANGES)
		log_change(stack, PT_STACK_CLEAR, (struct pt_frame){ 0 });
	ARRAY_FOR_EACH(frame, &stack->frames)
		log_change(stack, PT_STACK_PUSH, *frame);
	stack->frames.count = 0;
}

static void clear(struct pt_stack *stack)
{
	stack->frames.count = 0;
	if (stack->surveys)
		log_change(stack, PT_STACK_CLEAR, (struct pt_frame){ 0 });
}

static void push(struct pt_stack *stack, struct pt_frame frame)
{
	struct pt_frame *frames = stack->frames.items;

	if (stack->frames.count == PT_STACK_MAX) {
		clear(stack);
		stack->frames.count = PT_STACK_MAX / 2;
		memcpy(frames, frames + PT_STACK_MAX / 2, PT_STACK_MAX / 2 * sizeof(*frames));
	}
	ARRAY_PUSH(&stack->frames, frame);
}

static void return_to(struct pt_stack *stack, uint64_t ip)
{
	for (size_t i = stack->frames.count; i--;) {
		if (stack->frames.items[i].return_ip == ip) {
			stack->frames.count = i;
			return;
		}
	}
	if (stack->surveys) {
		log_frames(stack);
		log_change(stack, PT_STACK_RETURN, (struct pt_frame){ ip });
	}
}

/* Where tracing resumes elsewhere than it ended, untraced code may have returned. */
static void resume(struct pt_stack *stack, uint64_t ip)
{
	bool explained = !stack->resume_ip || stack->resume_ip == ip;

	for (; stack->frames.count && ARRAY_LAST(&stack->frames)->untraced; stack->frames.count--)
		explained |= ARRAY_LAST(&stack->frames)->return_ip == ip;
	if (!explained)
		return_to(stack, ip);
}

void pt_stack_follow(struct pt_stack *stack, const struct pt_branch *branch)
{
	stack->lost = false;
	if (branch->flags & PT_BRANCH_CALL) {
		if (branch->to && branch->to != branch->next_ip)
			push(stack,
			     (struct pt_frame){ branch->next_ip, branch->flags & PT_BRANCH_END });
	} else if (branch->flags & PT_BRANCH_RETURN) {
		return_to(stack, branch->to);
	} else if (branch->flags & PT_BRANCH_BEGIN) {
		resume(stack, branch->to);
	} else if (branch->flags & PT_BRANCH_ABORT) {
		clear(stack);
	}
	if (branch->flags & PT_BRANCH_END)
		stack->resume_ip = branch->next_ip;
}

void pt_stack_lose(struct pt_stack *stack)
{
	clear(stack);
	stack->lost = true;
}

static void end_log(struct pt_stack *stack)
{
	if (!stack->surveys || !stack->slice)
		return;
	log_frames(stack);
	while (stack->log.changes.count && ARRAY_LAST(&stack->log.changes)->frame.untraced)
		stack->log.changes.count--;
	stack->log.last_owner = stack->owner;
	stack->log.before_loss = stack->lost;
	pthread_mutex_lock(&stack->slices->lock);
	ARRAY_PUSH(&stack->slices->logs, stack->log);
	pthread_mutex_unlock(&stack->slices->lock);
	stack->log = (struct pt_slice_log){ 0 };
}

static void load_frames(struct pt_stack *stack)
{
	const struct pt_slice_stacks *slices = stack->slices;

	for (uint32_t id = slices->tops[stack->slice - slices->switches->list.items]; id;) {
		const struct pt_frame_node *node = &slices->nodes.items[id - 1];

		if (!stack->frames.count) {
			assert(node->depth <= PT_STACK_MAX);
			ARRAY_RESERVE(&stack->frames, node->depth);
			stack->frames.count = node->depth;
		}
		stack->frames.items[node->depth - 1] = node->frame;
		id = node->caller;
	}
}

void pt_stack_switch(struct pt_stack *stack, const struct pt_flow *flow)
{
	if (flow->slice == stack->slice) {
		clear(stack); /* an exec */
		stack->owner = flow->owner;
		return;
	}
	end_log(stack);
	stack->frames.count = stack->log.changes.count = stack->resume_ip = 0;
	stack->slice = flow->slice;
	stack->owner = stack->log.first_owner = flow->owner;
	stack->log.time_ns = flow->time_ns;
	stack->log.slice = flow->slice;
	stack->log.after_loss = stack->lost;
	if (stack->lost)
		clear(stack);
	else if (stack->slices && !stack->surveys)
		load_frames(stack);
}

void pt_stack_fini(struct pt_stack *stack)
{
	end_log(stack);
	ARRAY_FREE(&stack->log.changes);
	ARRAY_FREE(&stack->frames);
}

struct pt_slice_stacks *pt_slice_stacks_new(const struct switches *switches)
{
	struct pt_slice_stacks *stacks = xcalloc(1, sizeof(*stacks));

	stacks->switches = switches;
	stacks->tops = xcalloc(switches->list.count, sizeof(*stacks->tops));
	pthread_mutex_init(&stacks->lock, NULL);
	return stacks;
}

/* Returns the stack's new top. */
static uint32_t replay_change(struct pt_slice_stacks *stacks, uint32_t top,
			      const struct pt_stack_change *change)
{
	const struct pt_frame_node *nodes = stacks->nodes.items;

	if (change->op == PT_STACK_CLEAR)
		return 0;
	if (change->op == PT_STACK_RETURN) {
		for (uint32_t id = top; id; id = nodes[id - 1].caller)
			if (nodes[id - 1].frame.return_ip == change->frame.return_ip)
				return nodes[id - 1].caller;
		return top;
	}
	uint32_t depth = top ? nodes[top - 1].depth % PT_STACK_MAX : 0;

	ARRAY_PUSH(&stacks->nodes,
		   (struct pt_frame_node){ change->frame, depth ? top : 0, depth + 1 });
	return stacks->nodes.count;
}

/* A slice's logs are logs[first] to logs[end - 1]: several if its trace has holes. */
struct linked_slice {
	uint64_t time_ns;
	const struct cpu_switch *slice;
	size_t first, end;
	bool has_loss;
};

struct thread_stack {
	uint64_t key; /* the tid; each CPU has an idle thread of its own */
	uint32_t top, owner;
};

static int compare_logs(const void *left, const void *right)
{
	const struct pt_slice_log *a = left, *b = right;

	return a->slice != b->slice ? COMPARE(a->slice, b->slice) : COMPARE(a->time_ns, b->time_ns);
}

static struct linked_slice *list_slices(const struct pt_slice_stacks *stacks)
{
	const struct cpu_switch *all = stacks->switches->list.items;
	struct linked_slice *slices = xcalloc(stacks->switches->list.count, sizeof(*slices));

	for (size_t i = 0; i < stacks->switches->list.count; i++)
		slices[i] = (struct linked_slice){ all[i].time_ns, &all[i] };
	for (size_t i = 0; i < stacks->logs.count; i++) {
		const struct pt_slice_log *log = &stacks->logs.items[i];
		size_t at = log->slice - all;
		bool is_first = !slices[at].end;

		slices[at].first = is_first ? i : slices[at].first;
		slices[at].end = i + 1;
		for (bool back = is_first && log->after_loss;
		     back && at-- && all[at].cpu == log->slice->cpu; back = !slices[at].end)
			slices[at].has_loss = true;
	}
	for (size_t at = 0, lossy_cpu = SIZE_MAX; at < stacks->switches->list.count; at++) {
		if (!slices[at].end)
			slices[at].has_loss |= lossy_cpu == (size_t)all[at].cpu;
		else if (stacks->logs.items[slices[at].end - 1].before_loss)
			lossy_cpu = all[at].cpu;
		else
			lossy_cpu = SIZE_MAX;
	}
	return slices;
}

static void replay_slice(struct pt_slice_stacks *stacks, const struct linked_slice *slice,
			 struct thread_stack *thread)
{
	for (size_t i = slice->first; i < slice->end; i++) {
		const struct pt_slice_log *log = &stacks->logs.items[i];

		if (log->first_owner != thread->owner)
			thread->top = 0;
		if (i == slice->first)
			stacks->tops[slice->slice - stacks->switches->list.items] = thread->top;
		ARRAY_FOR_EACH(change, &log->changes)
			thread->top = replay_change(stacks, thread->top, change);
		thread->owner = log->last_owner;
	}
	if (slice->has_loss)
		thread->top = 0;
}

static void free_logs(struct pt_slice_stacks *stacks)
{
	ARRAY_FOR_EACH(log, &stacks->logs)
		ARRAY_FREE(&log->changes);
	ARRAY_FREE(&stacks->logs);
}

void pt_slice_stacks_link(struct pt_slice_stacks *stacks)
{
	SCOPED(hash_table) threads = { 0 };
	size_t count = stacks->switches->list.count;

	ARRAY_SORT(&stacks->logs, compare_logs);
	SCOPED_FREE struct linked_slice *slices = list_slices(stacks);

	sort_by_key(slices, count, sizeof(*slices));
	for (const struct linked_slice *next = slices; next < slices + count; next++) {
		uint64_t key = next->slice->tid ? (uint32_t)next->slice->tid :
						  (next->slice->cpu + UINT64_C(1)) << 32;

		replay_slice(stacks, next, HASH_INSERT(&threads, struct thread_stack, &key));
	}
	free_logs(stacks);
}

void pt_slice_stacks_free(struct pt_slice_stacks *stacks)
{
	if (!stacks)
		return;
	free_logs(stacks);
	ARRAY_FREE(&stacks->nodes);
	pthread_mutex_destroy(&stacks->lock);
	free(stacks->tops);
	free(stacks);
}
