// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/decoded.h"

int x86_register_number(ZydisRegister name)
{
	static const int8_t by_encoding[] = { X86_RAX, X86_RCX, X86_RDX, X86_RBX,
					      X86_RSP, X86_RBP, X86_RSI, X86_RDI };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
		return NO_REGISTER;
	int encoding = (int)whole - ZYDIS_REGISTER_RAX;

	return encoding < X86_R8 ? by_encoding[encoding] : encoding;
}

struct formula x86_address(const struct x86_decoded *decoded, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperandMem *memory = &operand->mem;
	struct formula address = formula_sum(x86_register_number(memory->base), memory->disp.value);

	address.index = x86_register_number(memory->index);
	address.scale = memory->scale;
	if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP) {
		address.from_ip = true;
		address.displacement =
			(int64_t)(decoded->ip + decoded->info.length + memory->disp.value);
	}
	if (decoded->info.address_width == 32 && memory->base != ZYDIS_REGISTER_RSP)
		address.mask = UINT32_MAX;
	return address;
}

/* These name an address without loading or storing there. */
static bool only_hints(const ZydisDecodedInstruction *info)
{
	switch (info->meta.category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
	case ZYDIS_CATEGORY_PREFETCH:
	case ZYDIS_CATEGORY_PREFETCHWT1:
	case ZYDIS_CATEGORY_CLDEMOTE:
	case ZYDIS_CATEGORY_CLFLUSHOPT:
	case ZYDIS_CATEGORY_CLWB:
		return true;
	default:
		return info->mnemonic == ZYDIS_MNEMONIC_CLFLUSH;
	}
}

static bool is_masked(const ZydisDecodedInstruction *info)
{
	switch (info->mnemonic) {
	case ZYDIS_MNEMONIC_MASKMOVDQU:
	case ZYDIS_MNEMONIC_MASKMOVQ:
	case ZYDIS_MNEMONIC_VMASKMOVDQU:
	case ZYDIS_MNEMONIC_VMASKMOVPD:
	case ZYDIS_MNEMONIC_VMASKMOVPS:
	case ZYDIS_MNEMONIC_VPMASKMOVD:
	case ZYDIS_MNEMONIC_VPMASKMOVQ:
		return true;
	default:
		return info->avx.mask.reg > ZYDIS_REGISTER_K0 &&
		       info->avx.mask.reg <= ZYDIS_REGISTER_K7;
	}
}

/* Whether the address depends on a bit number, a vector of indices or the processor's state. */
static bool place_varies(const struct x86_decoded *decoded, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedInstruction *info = &decoded->info;

	if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB || operand->mem.segment == ZYDIS_REGISTER_GS)
		return true;
	switch (info->mnemonic) {
	case ZYDIS_MNEMONIC_BT:
	case ZYDIS_MNEMONIC_BTC:
	case ZYDIS_MNEMONIC_BTR:
	case ZYDIS_MNEMONIC_BTS:
		return decoded->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
	case ZYDIS_MNEMONIC_ENTER:
	case ZYDIS_MNEMONIC_XLAT:
		return true;
	default:
		return info->meta.category == ZYDIS_CATEGORY_XSAVE ||
		       info->meta.category == ZYDIS_CATEGORY_XSAVEOPT ||
		       info->meta.category == ZYDIS_CATEGORY_AMX_TILE;
	}
}

static struct memory_operand describe(const struct x86_decoded *decoded,
				      const ZydisDecodedOperand *operand)
{
	struct memory_operand out = {
		.size = operand->size / 8,
		.reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
		.writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
		.atomic = (decoded->info.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
			  decoded->info.mnemonic == ZYDIS_MNEMONIC_XCHG,
		.thread_local = operand->mem.segment == ZYDIS_REGISTER_FS,
		.address = x86_address(decoded, operand),
	};
	bool implied = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;

	/* A push stores below the stack pointer; a pop moves it before finding its destination. */
	if (out.address.base == X86_RSP && out.writes && implied)
		out.address.displacement -= out.size;
	else if (out.address.base == X86_RSP && out.writes &&
		 decoded->info.mnemonic == ZYDIS_MNEMONIC_POP)
		out.address.displacement += out.size;
	out.masked = is_masked(&decoded->info) && !place_varies(decoded, operand);
	if (out.masked || place_varies(decoded, operand))
		out.size = 0;
	return out;
}

static bool is_access(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM ||
		operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB);
}

void x86_describe_memory(const struct x86_decoded *decoded, struct instruction *out)
{
	if (only_hints(&decoded->info))
		return;
	for (unsigned i = 0; i < decoded->info.operand_count; i++) {
		if (!is_access(&decoded->operands[i]))
			continue;
		out->has_second = out->has_operand;
		out->has_operand = true;
		*(out->has_second ? &out->second : &out->operand) =
			describe(decoded, &decoded->operands[i]);
	}
	out->repeats = decoded->info.attributes &
		       (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
}
