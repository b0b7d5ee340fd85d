// SPDX-License-Identifier: GPL-2.0-only
/*
 * A backward dataflow analysis, made on demand for one register. To learn what the last
 * instruction here accesses,
 *
 *	mov  rax, [rdi + 16]	DWARF: rdi is `struct server *s`
 *	shl  rsi, 5
 *	lock inc [rax + rsi + 8]
 *
 * it asks for rax and rsi. rax was loaded from a member, so it has that member's pointer type. rsi
 * is an unknown number times 32. The sum is a `struct stats`, plus 8, plus a multiple of 32.
 *
 * Where paths join, their values are merged (value.h). A question that leads back to itself has
 * gone round a loop: it is answered with BASE_ITSELF, and the merge turns the loop's step into a
 * stride.
 */
#include "util/symbol/dataflow/trace.h"

#include <assert.h>

#include "util/base/scoped.h"

enum {
	MAX_OPEN_QUERIES = 24,
	MAX_STEPS = 6000,
};

/* What is in @storage just before the instruction at @position? */
struct query {
	struct storage storage;
	size_t position;
};

struct tracer {
	const struct code_facts *facts;
	const struct function *function;
	/* Go on past a `long *` and the like, to find the struct that it points into. */
	bool wants_record;
	struct query open[MAX_OPEN_QUERIES];
	size_t open_count, steps;
};

struct search {
	struct storage storage;
	ARRAY(size_t) pending;
	bool *seen;
	bool has_result;
	struct value result;
};

static struct value trace(struct tracer *tracer, struct storage storage, size_t position);

static struct value trace_register(struct tracer *tracer, int number, size_t position)
{
	return number == NO_REGISTER ? (struct value){ 0 } :
				       trace(tracer, (struct storage){ number }, position);
}

static bool is_wanted(const struct tracer *tracer, const struct value *value)
{
	return value->base == BASE_OBJECT &&
	       (!tracer->wants_record || !value->object.type->is_whole || value->object.is_local);
}

static struct value trace_base(struct tracer *tracer, const struct formula *formula,
			       size_t position)
{
	struct value constant = { .offset = formula->displacement };
	struct value local = value_unknown(0);

	if (formula->from_ip || formula->from_thread_pointer)
		constant.base = formula->from_ip ? BASE_IMAGE : BASE_THREAD;
	if (formula->base != NO_REGISTER)
		local = code_facts_in_frame(tracer->facts, position, formula->base,
					    formula->displacement);
	if (local.base == BASE_OBJECT)
		return local;
	return value_add(trace_register(tracer, formula->base, position), constant);
}

static struct value trace_formula(struct tracer *tracer, const struct formula *formula,
				  size_t position)
{
	struct value base = trace_base(tracer, formula, position);
	struct value index = trace_register(tracer, formula->index, position);

	if (formula->index_shift || (formula->index_bits < 64 && index.base != BASE_ZERO))
		index = value_unknown(0);
	struct value sum = value_add(base, value_scale(index, formula->scale));

	/* AArch64 ignores the top byte of an address. */
	if (formula->mask == UINT64_MAX || formula->mask == low_bits_mask(56) ||
	    (formula->mask == UINT32_MAX && (sum.base == BASE_ZERO || sum.base == BASE_ITSELF)))
		return sum;
	return value_unknown(0);
}

static struct value trace_operand(struct tracer *tracer, size_t position)
{
	const struct memory_operand *operand =
		&tracer->function->instructions.items[position].operand;
	struct value address = trace_formula(tracer, &operand->address, position);

	return operand->thread_local ? value_add((struct value){ BASE_THREAD }, address) : address;
}

static struct value trace_load(struct tracer *tracer, size_t position)
{
	const struct memory_operand *operand =
		&tracer->function->instructions.items[position].operand;
	bool wants_record = tracer->wants_record;
	struct storage slot;

	if (operand->size != tracer->function->binary->image.address_size)
		return value_unknown(0);
	struct value loaded = value_unknown(0);

	if (operand->address.base != NO_REGISTER && operand->address.index == NO_REGISTER)
		loaded = code_facts_pointed_from(tracer->facts, position, operand->address.base,
						 operand->address.displacement);
	if (loaded.base == BASE_OBJECT)
		return loaded;
	tracer->wants_record = false;
	loaded = code_facts_loaded(tracer->facts, trace_operand(tracer, position));
	tracer->wants_record = wants_record;
	if (is_wanted(tracer, &loaded) || !function_slot(tracer->function, operand, &slot))
		return loaded;
	return trace(tracer, slot, position);
}

/* The call goes through the descriptor, whose address is in the register of the result. */
static struct value trace_tls_descriptor(struct tracer *tracer, size_t position)
{
	const struct function *function = tracer->function;

	if (function->instructions.items[position].target ||
	    !binary_relocations(function->binary)->has_tls_descriptors)
		return value_unknown(0);
	return code_facts_tls_descriptor(
		tracer->facts,
		trace_register(tracer, function->binary->instruction_set->result_register,
			       position));
}

static struct value trace_call(struct tracer *tracer, size_t position)
{
	const struct function *function = tracer->function;
	Dwarf_Die *callee = function_callee(function, position);
	const struct instruction_set *set = function->binary->instruction_set;
	struct value offset = trace_tls_descriptor(tracer, position);

	if (offset.base == BASE_TLS)
		return offset;
	if (!callee)
		return code_facts_tls_call(
			tracer->facts, trace_register(tracer, set->argument_register, position));
	return value_of_pointer(type_of(&function->binary->types, callee, function->language),
				ORIGIN_RESULT, die_text(callee, DW_AT_name));
}

static struct value trace_sum(struct tracer *tracer, const struct register_sum *sum,
			      size_t position)
{
	struct value base = trace_register(tracer, sum->base, position);

	if (sum->kind == SUM_OPERAND)
		return value_add(base, trace_load(tracer, position));
	struct value left = trace_register(tracer, sum->left, position);

	return value_add(base, value_multiply(left, trace_register(tracer, sum->right, position)));
}

static struct value register_after(struct tracer *tracer, int number, size_t position)
{
	const struct instruction *instruction = &tracer->function->instructions.items[position];
	const struct register_effect *effect = &instruction->effect;

	if (instruction->flow == FLOW_CALL)
		return number == tracer->function->binary->instruction_set->result_register ?
			       trace_call(tracer, position) :
			       value_unknown(0);
	if (instruction->sum.kind != SUM_NONE && instruction->sum.target == number)
		return trace_sum(tracer, &instruction->sum, position);
	if ((effect->kind != EFFECT_LOAD && effect->kind != EFFECT_COMPUTE) ||
	    effect->target != number)
		return value_unknown(0);
	return effect->kind == EFFECT_LOAD ? trace_load(tracer, position) :
					     trace_formula(tracer, &effect->value, position);
}

static bool changes_register(struct tracer *tracer, size_t position, int number)
{
	const struct function *function = tracer->function;

	if (!(function_changes(function, position) >> number & 1))
		return false;
	if (function->instructions.items[position].flow != FLOW_CALL)
		return true;
	/* The resolver of a TLS descriptor saves every register but that of its result. */
	if (trace_tls_descriptor(tracer, position).base == BASE_TLS)
		return number == function->binary->instruction_set->result_register;
	return function_callee_changes(function, position) >> number & 1;
}

/* False if the instruction at @position leaves @storage as it is. */
static bool value_after(struct tracer *tracer, struct storage storage, size_t position,
			struct value *value)
{
	const struct instruction *instruction = &tracer->function->instructions.items[position];

	*value = value_unknown(0);
	if (changes_register(tracer, position, storage.base)) {
		if (!storage.is_slot)
			*value = register_after(tracer, storage.base, position);
		return true;
	}
	if (!storage.is_slot || !function_overwrites(tracer->function, position, storage))
		return false;
	int stored = function_stored(tracer->function, position);

	if (stored != NO_REGISTER && instruction->operand.address.displacement == storage.offset)
		*value = trace_register(tracer, stored, position);
	return true;
}

static void add_result(struct search *search, struct value value)
{
	search->result = search->has_result ? value_merge(search->result, value) : value;
	search->has_result = true;
}

static bool is_unknown(const struct value *value)
{
	return value->base == BASE_ZERO && value->stride == 1 && !value->unknown;
}

static void step_over(struct tracer *tracer, struct search *search, size_t position)
{
	struct value value;

	if (search->seen[position])
		return;
	search->seen[position] = true;
	if (!value_after(tracer, search->storage, position, &value))
		ARRAY_PUSH(&search->pending, position);
	else
		add_result(search, is_unknown(&value) ? value_unknown(position + 1) : value);
}

static void step_back(struct tracer *tracer, struct search *search, size_t position)
{
	const struct function *function = tracer->function;
	const struct address_span *jumps = function->jumps.list.items;
	struct value variable = value_unknown(0);

	if (!search->storage.is_slot)
		variable = code_facts_in_register(tracer->facts, position, search->storage.base);
	if (is_wanted(tracer, &variable)) {
		add_result(search, variable);
		return;
	}
	if (function_address(function, position) == function->entry)
		add_result(search, search->storage.is_slot ?
					   value_unknown(0) :
					   value_of_argument(search->storage.base));
	else if (function_falls_into(function, position))
		step_over(tracer, search, position - 1);
	for (size_t at = spans_after(&function->jumps, position);
	     at && jumps[at - 1].start == position; at--)
		step_over(tracer, search, jumps[at - 1].value);
	if (function->indirect.is_target[position])
		ARRAY_FOR_EACH(jump, &function->indirect.jumps)
			step_over(tracer, search, *jump);
}

static bool is_open(const struct tracer *tracer, struct storage storage, size_t position)
{
	for (const struct query *query = tracer->open; query < tracer->open + tracer->open_count;
	     query++)
		if (query->position == position && storage_equal(query->storage, storage))
			return true;
	return false;
}

static struct value trace(struct tracer *tracer, struct storage storage, size_t position)
{
	struct search search = { storage };

	if (is_open(tracer, storage, position))
		return (struct value){ BASE_ITSELF };
	if (tracer->open_count == MAX_OPEN_QUERIES || tracer->steps > MAX_STEPS)
		return value_unknown(0);
	tracer->open[tracer->open_count++] = (struct query){ storage, position };
	search.seen = xcalloc(tracer->function->instructions.count, sizeof(bool));
	ARRAY_PUSH(&search.pending, position);
	while (search.pending.count && tracer->steps++ <= MAX_STEPS)
		step_back(tracer, &search, search.pending.items[--search.pending.count]);
	bool complete = search.has_result && !search.pending.count;

	free(search.seen);
	ARRAY_FREE(&search.pending);
	tracer->open_count--;
	assert(tracer->open[tracer->open_count].position == position);
	return complete ? search.result : value_unknown(0);
}

/* Follows a struct's pointer if there is one, and only otherwise that of a plain value. */
static struct value trace_pointer(const struct code_facts *facts, int number, size_t position)
{
	struct value address;

	for (int attempt = 0; attempt < 2; attempt++) {
		struct tracer tracer = { facts, facts->function, .wants_record = !attempt };

		address = number == NO_REGISTER ? trace_operand(&tracer, position) :
						  trace_register(&tracer, number, position);
		if (address.base != BASE_ZERO && address.base != BASE_ITSELF)
			break;
	}
	return address;
}

struct value trace_content(const struct code_facts *facts, int number, size_t position)
{
	return trace_pointer(facts, number, position);
}

struct value trace_address(const struct code_facts *facts, size_t position)
{
	return trace_pointer(facts, NO_REGISTER, position);
}
