// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/stack_unwinder.h"

#include <pthread.h>

#include "util/code/unwind.h"
#include "util/symbol/placement.h"

struct stack_unwinder {
	const struct timeline *timeline;
	const struct instruction_set *set; /* the recording's; NULL if we have none for it */
	pthread_mutex_t lock; /* for the rest */
	struct symbols *symbols;
	struct notes unread; /* whoever names the frames is told of missing binaries again */
	struct hash_table tables;
};

struct binary_tables {
	uint64_t key; /* the binary */
	struct unwind_tables tables;
};

struct unwound_sample {
	struct stack_unwinder *unwinder;
	const struct user_stack *stack;
};

static const struct instruction_set *recorded_set(const struct binary_context *context)
{
	const char *arch = context->features->arch;

	for (const struct instruction_set *const *set = context->options.instruction_sets;
	     arch && set && *set; set++)
		if (!strcmp((*set)->uname_machine, arch))
			return *set;
	return NULL;
}

static bool has_stack_copies(const struct perfdata *file)
{
	ARRAY_FOR_EACH(event, &file->events.list)
		if (event->attr.sample_type & PERF_SAMPLE_STACK_USER)
			return true;
	return false;
}

struct stack_unwinder *stack_unwinder_new(const struct machine *machine, struct symbols *symbols)
{
	const struct binary_context *context = &symbols_placements(symbols)->context;
	struct stack_unwinder *unwinder = xcalloc(1, sizeof(*unwinder));

	unwinder->timeline = machine->timeline;
	unwinder->set = recorded_set(context);
	unwinder->symbols = symbols_new(machine, &context->options, &unwinder->unread);
	pthread_mutex_init(&unwinder->lock, NULL);
	if (!unwinder->set && has_stack_copies(machine->file))
		notes_warn(
			context->notes,
			"Only stacks of x86-64 and AArch64 can be unwound, so the callers in user code are missing.");
	return unwinder;
}

static const struct unwind_rule *rule_at(struct stack_unwinder *unwinder,
					 const struct mapping *code, uint64_t addr)
{
	struct placement at = placements_find(symbols_placements(unwinder->symbols), code);
	uint64_t key = (uintptr_t)at.binary;

	if (!at.binary || !at.binary->image.elf || at.binary->instruction_set != unwinder->set)
		return NULL;
	struct binary_tables *entry = HASH_INSERT(&unwinder->tables, struct binary_tables, &key);

	if (!entry->tables.elf)
		entry->tables = (struct unwind_tables){ at.binary->image.elf, unwinder->set };
	return unwind_tables_rule(&entry->tables, addr - at.bias);
}

static bool find_rule(void *context, uint64_t addr, const struct unwind_rule **rule)
{
	const struct unwound_sample *sample = context;
	const struct mapping *code = timeline_mapping(
		sample->unwinder->timeline, sample->stack->owner, addr, sample->stack->time_ns);

	if (!code || !code->executable)
		return false;
	*rule = rule_at(sample->unwinder, code, addr);
	return true;
}

static size_t unwind(void *self, const struct user_stack *stack, uint64_t *ips, size_t room)
{
	struct stack_unwinder *unwinder = self;
	struct unwound_sample sample = { unwinder, stack };
	struct registers registers = { 0 };
	struct unwind_input input = { .set = unwinder->set,
				      .ip = stack->ip,
				      .registers = &registers,
				      .find_rule = find_rule,
				      .context = &sample };

	if (!room || !input.set || stack->sample->user_regs_abi != PERF_SAMPLE_REGS_ABI_64 ||
	    !registers_read_sampled(&registers, &input.ip, input.set, stack->register_mask,
				    stack->sample->user_regs) ||
	    !input.ip)
		return 0;
	if (registers_know(&registers, input.set->stack_pointer))
		input.stack = stack->sample->user_stack;
	ips[0] = input.ip;
	pthread_mutex_lock(&unwinder->lock);
	size_t count = unwind_stack(&input, ips + 1, room - 1);

	pthread_mutex_unlock(&unwinder->lock);
	return count + 1;
}

struct user_stack_reader stack_unwinder_reader(struct stack_unwinder *unwinder)
{
	return (struct user_stack_reader){ unwind, unwinder };
}

bool stack_unwinder_hides_caller(struct stack_unwinder *unwinder, const struct mapping *code,
				 uint64_t addr)
{
	pthread_mutex_lock(&unwinder->lock);
	const struct unwind_rule *rule = unwinder->set ? rule_at(unwinder, code, addr) : NULL;
	bool hides = rule && !rule->links_frame;

	pthread_mutex_unlock(&unwinder->lock);
	return hides;
}

void stack_unwinder_free(struct stack_unwinder *unwinder)
{
	if (!unwinder)
		return;
	HASH_FOR_EACH(entry, &unwinder->tables, struct binary_tables)
		unwind_tables_fini(&entry->tables);
	hash_table_fini(&unwinder->tables);
	symbols_free(unwinder->symbols);
	notes_fini(&unwinder->unread);
	pthread_mutex_destroy(&unwinder->lock);
	free(unwinder);
}
