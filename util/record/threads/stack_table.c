// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/threads/stack_table.h"

#include "util/record/soft/resolve/live_memory.h"

enum {
	LIVE_STACK_BYTES = 4096,
	MAX_STACKS = 1 << 19, /* further ones all become one that is unknown */
};

void stack_table_follow(struct stack_table *table, const struct record *record)
{
	if (table->resolver.set)
		resolver_follow(&table->resolver, record);
}

static uint64_t add(struct stack_table *table, const struct snapshot *snapshot)
{
	struct polled_stack stack = { { snapshot->ip } };

	if (snapshot->stack.left)
		resolver_unwind(&table->resolver, snapshot, stack.frames + 1, STACK_DEPTH - 1);
	if (table->stacks.count >= MAX_STACKS &&
	    !hash_table_probe(&table->stacks, hash_words(&stack, sizeof(stack)), &stack,
			      sizeof(stack), sizeof(stack))
		     ->entry)
		stack = (struct polled_stack){ 0 };
	const struct polled_stack *known =
		hash_table_insert(&table->stacks, &stack, sizeof(stack), sizeof(stack));

	return known - HASH_ENTRIES(&table->stacks, struct polled_stack);
}

uint64_t stack_table_add_live(struct stack_table *table, struct live_task task,
			      const struct task_state *state)
{
	const struct instruction_set *set = table->resolver.set;
	struct snapshot snapshot = { .pid = task.pid, .tid = task.tid, .ip = state->ip };
	uint8_t bytes[LIVE_STACK_BYTES];

	if (set && state->sp) {
		snapshot.registers.known = 1u << set->stack_pointer;
		snapshot.registers.values[set->stack_pointer] = state->sp;
		snapshot.stack = cursor_of(
			bytes, live_memory_read(task.tid, state->sp, bytes, sizeof(bytes)), false);
	}
	return add(table, &snapshot);
}

uint64_t stack_table_add_sample(struct stack_table *table, const struct sample_record *sample)
{
	struct snapshot snapshot;

	if (!table->resolver.set || !snapshot_of(&snapshot, table->resolver.set, sample))
		snapshot = (struct snapshot){ .ip = sample->ip };
	return add(table, &snapshot);
}

void stack_table_fini(struct stack_table *table)
{
	resolver_fini(&table->resolver);
	hash_table_fini(&table->stacks);
}
