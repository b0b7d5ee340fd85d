// SPDX-License-Identifier: GPL-2.0-only
/* The formats are those of DWARF 5, section 6.4, and of the Linux Standard Base, chapter 10.6. */
#include "util/record/heap/tracker/frames.h"

#include <dwarf.h>

#include "util/base/cursor.h"

enum {
	MAX_REMEMBERED = 4,
	CFA_AARCH64_SIGN_RETURN = 0x2d,
	OPERAND_MASK = 0x3f, /* of the three instructions that hold their first operand */
};

struct frame_cache frame_cache;

/* libgcc exports this lookup, but no header declares it. */
struct fde_bases {
	uintptr_t text, data, function;
};

const uint8_t *find_fde(uintptr_t address, struct fde_bases *bases) __asm__("_Unwind_Find_FDE");

/* One row of the unwind table, for the registers that a walk needs. */
struct unwind_row {
	uint64_t cfa_register;
	int64_t cfa_offset;
	int64_t ip_offset, fp_offset; /* from the CFA; 0 if not saved */
	bool outermost;
};

struct interpreter {
	uint64_t code_factor, ip_register;
	int64_t data_factor;
	size_t address_size; /* in the FDE */
	uintptr_t location;
	struct unwind_row row, initial, remembered[MAX_REMEMBERED];
	size_t remembered_count;
};

static uint64_t take_leb128(struct cursor *in, bool is_signed)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 57; shift += 7) {
		uint8_t byte = cursor_u8(in);

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return is_signed && byte & 0x40 ? number | UINT64_MAX << (shift + 7) :
							  number;
	}
	in->overran = true;
	return 0;
}

static uint64_t take_unsigned(struct cursor *in)
{
	return take_leb128(in, false);
}

static int64_t take_signed(struct cursor *in)
{
	return (int64_t)take_leb128(in, true);
}

/* 0 if it varies. */
static size_t encoded_size(uint8_t encoding)
{
	static const uint8_t sizes[8] = { [DW_EH_PE_absptr] = sizeof(void *),
					  [DW_EH_PE_udata2] = 2,
					  [DW_EH_PE_udata4] = 4,
					  [DW_EH_PE_udata8] = 8 };

	return (encoding & 0x70) == DW_EH_PE_aligned ? 0 : sizes[encoding % 8];
}

/* What follows the length of a CIE or FDE. */
static struct cursor entry_at(const uint8_t *start)
{
	struct cursor length = cursor_of(start, sizeof(uint32_t), false);

	return cursor_of(start + sizeof(uint32_t), cursor_u32(&length), false);
}

/* Any letter but these marks an unusual frame: 'S' that of a signal. */
static bool parse_augmentation(struct interpreter *state, const char *letters, struct cursor in)
{
	state->address_size = sizeof(void *);
	for (; *letters == 'L' || *letters == 'P' || *letters == 'R'; letters++) {
		size_t size = encoded_size(cursor_u8(&in));

		if (*letters == 'R')
			state->address_size = size;
		else if (*letters == 'P' && (!size || !cursor_bytes(&in, size)))
			return false;
	}
	return !*letters && state->address_size;
}

/* Leaves @in at the initial instructions. */
static bool parse_cie(struct interpreter *state, struct cursor *in)
{
	cursor_u32(in);
	uint8_t version = cursor_u8(in);
	const char *letters = (const char *)in->next;

	while (cursor_u8(in))
		;
	if (in->overran || (version != 1 && version != 3) || *letters != 'z')
		return false;
	state->code_factor = take_unsigned(in);
	state->data_factor = take_signed(in);
	state->ip_register = version == 1 ? cursor_u8(in) : take_unsigned(in);
	return parse_augmentation(state, letters + 1, cursor_take(in, take_unsigned(in), 1));
}

static bool set_saved(struct interpreter *state, uint64_t number, int64_t offset)
{
	if (number == state->ip_register)
		state->row.ip_offset = offset;
	else if (number == FRAME_FP_REGISTER)
		state->row.fp_offset = offset;
	return number != FRAME_SP_REGISTER;
}

static bool restore(struct interpreter *state, uint64_t number)
{
	return set_saved(state, number,
			 number == FRAME_FP_REGISTER ? state->initial.fp_offset :
						       state->initial.ip_offset);
}

static bool advance(struct interpreter *state, uint64_t delta)
{
	state->location += delta * state->code_factor;
	return true;
}

/* False for an instruction that compilers do not emit for ordinary functions. */
static bool execute(struct interpreter *state, struct cursor *in)
{
	struct unwind_row *row = &state->row;
	uint8_t opcode = cursor_u8(in);
	uint64_t number = opcode & OPERAND_MASK;

	switch (opcode > OPERAND_MASK ? opcode & ~OPERAND_MASK : opcode) {
	case DW_CFA_advance_loc:
		return advance(state, number);
	case DW_CFA_advance_loc1:
		return advance(state, cursor_u8(in));
	case DW_CFA_advance_loc2:
		return advance(state, cursor_u16(in));
	case DW_CFA_advance_loc4:
		return advance(state, cursor_u32(in));
	case DW_CFA_offset:
		return set_saved(state, number, (int64_t)take_unsigned(in) * state->data_factor);
	case DW_CFA_offset_extended:
		number = take_unsigned(in);
		return set_saved(state, number, (int64_t)take_unsigned(in) * state->data_factor);
	case DW_CFA_restore:
		return restore(state, number);
	case DW_CFA_restore_extended:
		return restore(state, take_unsigned(in));
	case DW_CFA_undefined:
		return row->outermost = take_unsigned(in) == state->ip_register;
	case DW_CFA_def_cfa:
		row->cfa_register = take_unsigned(in);
		row->cfa_offset = (int64_t)take_unsigned(in);
		return true;
	case DW_CFA_def_cfa_register:
		row->cfa_register = take_unsigned(in);
		return true;
	case DW_CFA_def_cfa_offset:
		row->cfa_offset = (int64_t)take_unsigned(in);
		return true;
	case DW_CFA_remember_state:
		if (state->remembered_count == MAX_REMEMBERED)
			return false;
		state->remembered[state->remembered_count++] = *row;
		return true;
	case DW_CFA_restore_state:
		if (!state->remembered_count)
			return false;
		*row = state->remembered[--state->remembered_count];
		return true;
	case DW_CFA_GNU_args_size:
		take_unsigned(in);
		return true;
	case CFA_AARCH64_SIGN_RETURN:
	case DW_CFA_nop:
		return true;
	default:
		return false;
	}
}

static bool run_until(struct interpreter *state, struct cursor in, uintptr_t ip)
{
	while (in.left && state->location < ip)
		if (!execute(state, &in))
			return false;
	return !in.overran;
}

static union frame_rule rule_of(const struct unwind_row *row)
{
	const int64_t word = sizeof(uintptr_t);
	union frame_rule rule = {
		.kind = row->cfa_register == FRAME_SP_REGISTER ? FRAME_FROM_SP : FRAME_FROM_FP,
		.cfa_offset = row->cfa_offset,
		.ip_slot = (int16_t)(row->ip_offset / word),
		.fp_slot = (int16_t)(row->fp_offset / word),
	};
	bool fits = rule.cfa_offset == row->cfa_offset && rule.ip_slot * word == row->ip_offset &&
		    rule.fp_slot * word == row->fp_offset;

	if (row->outermost)
		rule.kind = FRAME_OUTERMOST;
	else if (!fits || !rule.ip_slot ||
		 (row->cfa_register != FRAME_SP_REGISTER && row->cfa_register != FRAME_FP_REGISTER))
		rule.kind = FRAME_UNUSUAL;
	return rule;
}

static union frame_rule find_rule(uintptr_t ip)
{
	const union frame_rule unusual = { .kind = FRAME_UNUSUAL };
	struct fde_bases bases;
	/* A call that never returns may be its function's last instruction. */
	const uint8_t *start = find_fde(ip - 1, &bases);

	if (!start)
		return (union frame_rule){ .kind = FRAME_OUTERMOST };
	struct cursor fde = entry_at(start);
	struct cursor cie = entry_at(start + sizeof(uint32_t) - cursor_u32(&fde));
	struct interpreter state = { .location = bases.function };

	if (!parse_cie(&state, &cie) || !run_until(&state, cie, ip))
		return unusual;
	state.initial = state.row;
	cursor_bytes(&fde, 2 * state.address_size); /* the function's start and size */
	cursor_bytes(&fde, take_unsigned(&fde)); /* its exception table */
	return run_until(&state, fde, ip) ? rule_of(&state.row) : unusual;
}

union frame_rule frame_learn(uintptr_t ip, uint64_t key, struct frame_cache_entry *set)
{
	union frame_rule rule = find_rule(ip);

	set[1].check = set[0].check;
	set[1].rule = set[0].rule;
	set[0].check = key ^ rule.bits;
	set[0].rule = rule.bits;
	return rule;
}
