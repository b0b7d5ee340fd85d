// SPDX-License-Identifier: GPL-2.0-only
/* The distinct call stacks of sleeping and faulting threads, numbered in the order met. */
#pragma once

#include "util/record/soft/resolve/resolver.h"
#include "util/record/threads/task_files.h"

/* Set resolver.set, which may stay NULL for stacks of one frame, and zero the rest. */
struct stack_table {
	struct resolver resolver;
	struct hash_table stacks; /* of struct polled_stack */
};

/* Give it every record that is no sample, in time order. */
void stack_table_follow(struct stack_table *table, const struct record *record);

/* Both return a position. This one reads the stack of a thread that is not running. */
uint64_t stack_table_add_live(struct stack_table *table, struct live_task task,
			      const struct task_state *state);
uint64_t stack_table_add_sample(struct stack_table *table, const struct sample_record *sample);

void stack_table_fini(struct stack_table *table);
