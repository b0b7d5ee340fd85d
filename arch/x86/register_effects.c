// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/decoded.h"

/* NO_REGISTER also for AH to DH, which are not the low bits of their register. */
static int low_register(const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
	    (operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH))
		return NO_REGISTER;
	return x86_register_number(operand->reg.value);
}

/* Adds @factor times a register or an immediate to a formula that has no index yet. */
static bool add_term(struct formula *value, const ZydisDecodedOperand *term, int64_t factor)
{
	if (term->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		value->displacement = (int64_t)(term->imm.value.u * factor);
		return true;
	}
	value->index = low_register(term);
	value->index_bits = term->size;
	value->scale = factor;
	return value->index != NO_REGISTER;
}

static bool shifted(const struct x86_decoded *decoded, struct formula *value)
{
	const ZydisDecodedOperand *target = &decoded->operands[0], *count = &decoded->operands[1];

	if (count->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return false;
	unsigned bits = count->imm.value.u & (target->size - 1);

	if (decoded->info.mnemonic == ZYDIS_MNEMONIC_SHL)
		return add_term(value, target, (int64_t)(UINT64_C(1) << bits));
	value->index_shift = bits;
	value->index_signed = decoded->info.mnemonic == ZYDIS_MNEMONIC_SAR;
	return add_term(value, target, 1);
}

static bool copied(const ZydisDecodedOperand *source, struct formula *value)
{
	if (source->size == 64 && low_register(source) != NO_REGISTER) {
		value->base = low_register(source);
		return true;
	}
	return add_term(value, source, 1);
}

/* What the first operand becomes, if a formula can say it. */
static bool computed(const struct x86_decoded *decoded, int target, struct formula *value)
{
	const ZydisDecodedOperand *source = &decoded->operands[1], *third = &decoded->operands[2];
	ZydisMnemonic mnemonic = decoded->info.mnemonic;

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		return copied(source, value);
	case ZYDIS_MNEMONIC_LEA:
		*value = x86_address(decoded, source);
		return true;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		value->base = target;
		return add_term(value, source, mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1);
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		*value = formula_sum(target, mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1);
		return true;
	case ZYDIS_MNEMONIC_NEG:
		return add_term(value, &decoded->operands[0], -1);
	case ZYDIS_MNEMONIC_AND:
		value->base = target;
		value->mask = source->imm.value.u;
		return source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
	case ZYDIS_MNEMONIC_XOR:
		return low_register(source) == target;
	case ZYDIS_MNEMONIC_IMUL:
		return decoded->info.operand_count_visible == 3 &&
		       add_term(value, source, third->imm.value.s);
	case ZYDIS_MNEMONIC_SHL:
	case ZYDIS_MNEMONIC_SHR:
	case ZYDIS_MNEMONIC_SAR:
		return shifted(decoded, value);
	default:
		return false;
	}
}

static struct register_effect effect_on_first_operand(const struct x86_decoded *decoded,
						      const struct instruction *instruction)
{
	const ZydisDecodedOperand *first = &decoded->operands[0];
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	bool extends_sign = mnemonic == ZYDIS_MNEMONIC_MOVSX || mnemonic == ZYDIS_MNEMONIC_MOVSXD ||
			    mnemonic == ZYDIS_MNEMONIC_CDQE;
	bool moves =
		extends_sign || mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVZX;
	struct register_effect effect = { .target = low_register(first),
					  .value = formula_sum(NO_REGISTER, 0) };

	/* A write of 8 or 16 bits keeps the rest of the register. */
	if (effect.target == NO_REGISTER || first->size < 32)
		return effect;
	effect.value.index_signed = extends_sign;
	if (instruction->has_operand && moves) {
		effect.kind = EFFECT_LOAD;
		effect.value.index_bits = decoded->operands[1].size;
	} else if (computed(decoded, effect.target, &effect.value)) {
		effect.kind = EFFECT_COMPUTE;
	}
	effect.value.mask &= low_bits_mask(first->size);
	return effect;
}

static struct register_effect effect_of(const struct x86_decoded *decoded,
					const struct instruction *instruction)
{
	int64_t width = decoded->info.operand_width / 8;

	if (decoded->info.mnemonic == ZYDIS_MNEMONIC_PUSH)
		return (struct register_effect){ EFFECT_COMPUTE, X86_RSP,
						 formula_sum(X86_RSP, -width) };
	if (decoded->info.mnemonic == ZYDIS_MNEMONIC_POP &&
	    low_register(&decoded->operands[0]) != X86_RSP)
		return (struct register_effect){ EFFECT_COMPUTE, X86_RSP,
						 formula_sum(X86_RSP, width) };
	if (decoded->info.mnemonic == ZYDIS_MNEMONIC_MOV && instruction->operand.writes &&
	    low_register(&decoded->operands[1]) != NO_REGISTER)
		return (struct register_effect){ EFFECT_STORE,
						 low_register(&decoded->operands[1]) };
	if (decoded->info.operand_count < 2)
		return (struct register_effect){ EFFECT_NONE };
	return effect_on_first_operand(decoded, instruction);
}

static struct register_sum sum_of(const struct x86_decoded *decoded,
				  const struct instruction *instruction)
{
	if (decoded->info.mnemonic != ZYDIS_MNEMONIC_ADD || !instruction->has_operand ||
	    decoded->operands[0].size != 64)
		return (struct register_sum){ SUM_NONE };
	int target = low_register(&decoded->operands[0]);

	return (struct register_sum){ target == NO_REGISTER ? SUM_NONE : SUM_OPERAND, target,
				      target };
}

static void mark_changed(struct instruction *out, ZydisRegister name)
{
	int number = x86_register_number(name);

	if (number != NO_REGISTER)
		out->changes |= 1u << number;
}

void x86_describe_registers(const struct x86_decoded *decoded, struct instruction *out)
{
	/* Zydis does not list the pointers of every string instruction as written. */
	bool steps_pointers = decoded->info.meta.category == ZYDIS_CATEGORY_STRINGOP;

	for (unsigned i = 0; i < decoded->info.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			mark_changed(out, operand->reg.value);
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && steps_pointers)
			mark_changed(out, operand->mem.base);
	}
	out->effect = effect_of(decoded, out);
	out->sum = sum_of(decoded, out);
}
