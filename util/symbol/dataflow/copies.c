// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dataflow/copies.h"

enum {
	/* new[] may put a count before the elements, in as many bytes as they are aligned to. */
	MAX_HEADER = 128
};

static const struct copy *find_copy(const struct copies *copies, struct holder holder)
{
	for (size_t i = 0; i < copies->count; i++)
		if (holder_equal(copies->list[i].holder, holder))
			return &copies->list[i];
	return NULL;
}

/* The copy that the next instruction makes. False if it makes none. */
static bool next_copy(const struct function *function, const struct copies *copies,
		      struct copy *made)
{
	const struct instruction *instruction = &function->instructions.items[copies->position];
	const struct register_effect *effect = &instruction->effect;
	const struct copy *source = NULL;
	struct holder slot;
	bool has_slot =
		instruction->has_operand && function_slot(function, &instruction->operand, &slot);

	*made = (struct copy){ { effect->target } };
	if (effect->kind == EFFECT_LOAD && has_slot) {
		source = find_copy(copies, slot);
	} else if (function_stored(function, copies->position) != NO_REGISTER && has_slot) {
		source = find_copy(copies, made->holder);
		made->holder = slot;
	} else if (effect->kind == EFFECT_COMPUTE && effect->value.index == NO_REGISTER &&
		   effect->value.mask == UINT64_MAX) {
		source = find_copy(copies, (struct holder){ effect->value.base });
		made->offset = effect->value.displacement;
	}
	made->offset += source ? source->offset : 0;
	return source && made->offset <= MAX_HEADER;
}

void copies_execute(struct copies *copies, const struct function *function)
{
	uint32_t changes = function_changes(function, copies->position);
	struct copy made;
	bool copied = next_copy(function, copies, &made);

	for (size_t i = copies->count; i--;) {
		struct holder holder = copies->list[i].holder;

		if (changes >> holder.base & 1 ||
		    (holder.is_slot && function_overwrites(function, copies->position, holder)))
			copies->list[i] = copies->list[--copies->count];
	}
	if (copied && copies->count < MAX_COPIES)
		copies->list[copies->count++] = made;
}

bool copies_argument_slot(const struct function *function, size_t position, struct holder *slot)
{
	struct memory_operand address = {
		.address = formula_sum(function->binary->instruction_set->argument_register, 0)
	};

	while (!function_slot(function, &address, slot) &&
	       function_falls_into(function, position)) {
		const struct register_effect *effect =
			&function->instructions.items[--position].effect;

		if (!(function_changes(function, position) >> address.address.base & 1))
			continue;
		if (effect->kind != EFFECT_COMPUTE || effect->value.base == NO_REGISTER ||
		    effect->value.index != NO_REGISTER || address.address.displacement)
			return false;
		address.address = effect->value;
	}
	return function_slot(function, &address, slot);
}
