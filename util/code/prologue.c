// SPDX-License-Identifier: GPL-2.0-only
#include "util/code/prologue.h"

#include "util/base/scoped.h"

enum {
	MAX_FUNCTION_BYTES = 64 << 10,
};

enum stage {
	BEFORE_FRAME,
	IN_PROLOGUE, /* from setting the frame pointer to the first jump or call */
	AFTER_FIRST_CALL,
	IN_BODY,
};

struct frame_scan {
	const struct instruction_set *set;
	enum stage stage;
	int64_t distance;
};

/* Whether @instruction sets @target to @base plus a constant. */
static bool adds_constant(const struct instruction *instruction, int target, int base)
{
	const struct register_effect *effect = &instruction->effect;

	return effect->kind == EFFECT_COMPUTE && effect->target == target &&
	       effect->value.base == base && effect->value.index == NO_REGISTER &&
	       effect->value.mask == UINT64_MAX;
}

/* Raising the stack pointer, or restoring it together with or from the frame pointer. */
static bool is_epilogue(const struct instruction_set *set, const struct instruction *instruction)
{
	if (adds_constant(instruction, set->stack_pointer, set->stack_pointer))
		return instruction->effect.value.displacement >= 0;
	return adds_constant(instruction, set->stack_pointer, set->frame_pointer) ||
	       instruction->changes >> set->frame_pointer & 1;
}

/* False if the distance turns out to vary. */
static bool scan_instruction(struct frame_scan *scan, const struct instruction *instruction)
{
	const struct instruction_set *set = scan->set;
	bool moves_stack =
		instruction->flow == FLOW_NEXT && instruction->changes >> set->stack_pointer & 1;

	switch (scan->stage) {
	case BEFORE_FRAME:
		if (adds_constant(instruction, set->frame_pointer, set->stack_pointer))
			*scan = (struct frame_scan){ set, IN_PROLOGUE,
						     instruction->effect.value.displacement };
		return true;
	case IN_PROLOGUE:
		if (instruction->flow != FLOW_NEXT)
			scan->stage = instruction->flow == FLOW_CALL ? AFTER_FIRST_CALL : IN_BODY;
		if (moves_stack)
			scan->distance -= instruction->effect.value.displacement;
		return !moves_stack ||
		       adds_constant(instruction, set->stack_pointer, set->stack_pointer);
	case AFTER_FIRST_CALL:
		/* What looked like the prologue's end may have pushed that call's arguments. */
		scan->stage = IN_BODY;
		return !moves_stack;
	default:
		return !moves_stack || is_epilogue(set, instruction);
	}
}

bool prologue_frame_distance(const struct image *image, const struct instruction_set *set,
			     uint64_t addr, uint64_t *distance)
{
	uint64_t start = image_function_start(image, addr), end = image_function_end(image, start);
	struct frame_scan scan = { set };
	struct instruction instruction;
	bool is_known = false;

	if (addr >= end || end - start > MAX_FUNCTION_BYTES)
		return false;
	SCOPED_FREE uint8_t *bytes = xmalloc(end - start);

	if (image_read(image, start, bytes, end - start) != end - start)
		return false;
	for (uint64_t at = start; at < end; at += instruction.length) {
		if (!set->decode(bytes + (at - start), end - at, at, &instruction))
			return false;
		/* During the first call itself the distance is right, whatever follows it. */
		if (is_known && scan.stage == AFTER_FIRST_CALL)
			scan.stage = IN_BODY;
		if (!scan_instruction(&scan, &instruction))
			return false;
		if (addr - at < instruction.length)
			is_known = instruction.flow == FLOW_CALL && scan.stage != BEFORE_FRAME;
	}
	*distance = scan.distance;
	return is_known && scan.distance >= 0;
}
