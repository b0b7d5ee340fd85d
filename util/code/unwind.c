// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rule for an IP gives the canonical frame address (CFA) from the registers, and from that the
 * caller's registers. After `push rbx; sub rsp, 16` it says:
 *
 *	CFA = rsp + 32		return address = [CFA - 8]		rbx = [CFA - 16]
 *
 * The caller's stack pointer is the CFA, and the preserved registers that the rule does not mention
 * are as they were. The step is then repeated with the rule for the call instruction.
 *
 * libdwfl has such a walk too, but it interprets the tables anew for every frame and is tied to one
 * process. This one runs for every sample of a recording.
 */
#include "util/code/unwind.h"

#include <assert.h>
#include <dwarf.h>

enum {
	MAX_OPERANDS = 8,
};

struct unwound_frame {
	uint64_t ip;
	struct registers registers;
};

struct evaluation {
	const struct unwind_input *input;
	const struct registers *registers;
	uint64_t frame_address; /* 0 until it is known */
	uint64_t operands[MAX_OPERANDS];
	size_t depth;
};

static uint64_t stack_start(const struct unwind_input *input)
{
	return input->registers->values[input->set->stack_pointer];
}

static bool read_stack(const struct unwind_input *input, uint64_t addr, uint64_t *value)
{
	struct cursor stack = input->stack;

	cursor_bytes(&stack, addr - stack_start(input));
	*value = cursor_u64(&stack);
	return !stack.overran;
}

static bool push(struct evaluation *state, uint64_t value)
{
	if (state->depth == MAX_OPERANDS)
		return false;
	state->operands[state->depth++] = value;
	return true;
}

static bool push_register(struct evaluation *state, uint64_t number, uint64_t offset)
{
	return number < REGISTER_COUNT && registers_know(state->registers, (int)number) &&
	       push(state, state->registers->values[number] + offset);
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* These are the operations of realigned stacks, signal frames and the procedure linkage table. */
static bool apply(struct evaluation *state, const Dwarf_Op *op)
{
	uint64_t *top = state->depth ? &state->operands[state->depth - 1] : NULL;

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		return state->frame_address && push(state, state->frame_address);
	case DW_OP_bregx:
		return push_register(state, op->number, op->number2);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(state, op->atom - DW_OP_breg0, op->number);
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(state, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(state, op->number);
	case DW_OP_plus_uconst:
		return top && combine(DW_OP_plus, top, op->number);
	case DW_OP_deref:
		return top && read_stack(state->input, *top, top);
	case DW_OP_drop:
		return top && state->depth--;
	default:
		return state->depth >= 2 && combine(op->atom, top - 1, *top) && state->depth--;
	}
}

/* The expression's result, which for a slot is its address. */
static bool evaluate(struct evaluation *state, const struct unwind_expression *expression,
		     uint64_t *result)
{
	state->depth = 0;
	for (size_t i = 0; i < expression->count; i++)
		if (!apply(state, &expression->ops[i]))
			return false;
	if (state->depth)
		*result = state->operands[state->depth - 1];
	return state->depth;
}

static void restore_register(struct evaluation *state, const struct unwind_expression *expression,
			     int number, struct registers *caller)
{
	uint64_t value = 0;
	bool known = evaluate(state, expression, &value);

	/* In an x86 epilogue the rule still names the slot of a register that has been popped. */
	if (known && expression->is_slot && value < stack_start(state->input))
		return;
	caller->known &= ~(1u << number);
	if (known && (!expression->is_slot || read_stack(state->input, value, &value)))
		registers_set(caller, number, value);
}

/* Replaces @frame with its caller's. */
static bool step(const struct unwind_input *input, const struct unwind_rule *rule,
		 struct unwound_frame *frame)
{
	const struct instruction_set *set = input->set;
	struct registers callee = frame->registers, *caller = &frame->registers;
	struct evaluation state = { input, &callee };
	const struct unwind_expression *expression = rule->registers;
	uint64_t ip, frame_address;

	/* Without a link register, the return address's column holds the frame's own IP. */
	if (set->link_register == NO_REGISTER && rule->return_column != NO_REGISTER)
		registers_set(&callee, rule->return_column, frame->ip);
	caller->known &= set->preserved_registers & ~(1u << set->stack_pointer);
	if (evaluate(&state, &rule->frame_address, &frame_address)) {
		state.frame_address = frame_address;
		registers_set(caller, set->stack_pointer, frame_address);
	}
	if (!evaluate(&state, &rule->return_address, &ip) ||
	    (rule->return_address.is_slot && !read_stack(input, ip, &ip)))
		return false;
	for (uint32_t rest = rule->restored; rest; rest &= rest - 1)
		restore_register(&state, expression++, __builtin_ctz(rest), caller);
	frame->ip = ip & set->code_address_mask;
	/* A return address that was saved lies in the frame, so such a step must move upwards. */
	return frame->ip && (!rule->return_address.is_slot || rule->is_signal_frame ||
			     state.frame_address > callee.values[set->stack_pointer]);
}

static void recover_frame_pointer(const struct unwind_input *input, const struct unwind_rule *rule,
				  uint64_t addr, struct registers *registers)
{
	const struct instruction_set *set = input->set;
	uint64_t distance;

	if (input->find_frame_distance && rule->needs_frame_pointer &&
	    !registers_know(registers, set->frame_pointer) &&
	    registers_know(registers, set->stack_pointer) &&
	    input->find_frame_distance(input->context, addr, &distance))
		registers_set(registers, set->frame_pointer,
			      registers->values[set->stack_pointer] + distance);
}

size_t unwind_stack(const struct unwind_input *input, uint64_t *returns, size_t room)
{
	struct unwound_frame frame = { input->ip, *input->registers };
	const struct unwind_rule *rule;
	size_t count = 0;

	assert(!input->stack.left || registers_know(input->registers, input->set->stack_pointer));
	if (!input->find_rule(input->context, frame.ip, &rule))
		return 0;
	while (rule && count < room && step(input, rule, &frame)) {
		/* A call may be the last instruction of its function, so look inside the call. */
		uint64_t inside = frame.ip - !rule->is_signal_frame;

		if (!input->find_rule(input->context, inside, &rule))
			break;
		returns[count++] = inside + 1;
		if (rule)
			recover_frame_pointer(input, rule, inside, &frame.registers);
	}
	return count;
}
