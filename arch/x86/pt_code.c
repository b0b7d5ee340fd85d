// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pt_code.h"

#include <Zydis/Zydis.h>

#include "util/symbol/symbols.h"

enum {
	MAX_CACHED_BLOCKS = 1 << 16 /* 4 MB for each stream */
};

struct pt_binaries *pt_binaries_new(const struct machine *machine,
				    const struct symbol_options *options)
{
	static const struct instruction_set *const no_sets[] = { NULL };
	struct pt_binaries *binaries = xcalloc(1, sizeof(*binaries));
	struct symbol_options chosen = options ? *options : (struct symbol_options){ 0 };

	chosen.instruction_sets = no_sets;
	pthread_mutex_init(&binaries->lock, NULL);
	binaries->symbols = symbols_new(machine, &chosen, &binaries->notes);
	return binaries;
}

void pt_binaries_free(struct pt_binaries *binaries)
{
	if (!binaries)
		return;
	symbols_free(binaries->symbols);
	notes_fini(&binaries->notes);
	pthread_mutex_destroy(&binaries->lock);
	free(binaries);
}

/* Intel SDM volume 3, "Change of Flow Instruction (COFI) Tracing". */
static enum pt_exit exit_of(const ZydisDecodedInstruction *instruction)
{
	bool direct = instruction->raw.imm[0].is_relative;
	bool far = instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;

	switch (instruction->mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return direct ? PT_EXIT_JUMP : PT_EXIT_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		if (far)
			return PT_EXIT_FAR_CALL;
		return direct ? PT_EXIT_CALL : PT_EXIT_INDIRECT_CALL;
	case ZYDIS_MNEMONIC_RET:
		return far ? PT_EXIT_FAR_RETURN : PT_EXIT_RETURN;
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_SYSENTER:
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_VMLAUNCH:
	case ZYDIS_MNEMONIC_VMRESUME:
		return PT_EXIT_FAR_CALL;
	case ZYDIS_MNEMONIC_SYSRET:
	case ZYDIS_MNEMONIC_SYSEXIT:
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_UIRET:
		return PT_EXIT_FAR_RETURN;
	case ZYDIS_MNEMONIC_XBEGIN: /* its operand is where an abort goes */
		return PT_EXIT_NONE;
	default:
		return direct && instruction->meta.category == ZYDIS_CATEGORY_COND_BR ?
			       PT_EXIT_CONDITIONAL :
			       PT_EXIT_NONE;
	}
}

static void init_decoder(ZydisDecoder *decoder, unsigned bits)
{
	if (bits == 64)
		ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else if (bits == 32)
		ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LEGACY_16, ZYDIS_STACK_WIDTH_16);
}

static void decode_block(struct pt_code_block *block, struct pt_binaries *binaries,
			 const struct mapping *mapping, unsigned bits)
{
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;
	size_t size = 0;

	pthread_mutex_lock(&binaries->lock);
	struct machine_code code = symbols_code(binaries->symbols, mapping, block->key.ip);

	if (code.size && mapping->backing->kind == BACKING_KERNEL)
		notes_warn(
			&binaries->notes,
			"The kernel patches its code as it runs, and the trace is followed through "
			"the code on disk: its control flow there may be wrong.");
	pthread_mutex_unlock(&binaries->lock);
	init_decoder(&decoder, bits);
	while (block->count < PT_BLOCK_MAX && !block->exit && size < code.size &&
	       block->key.ip + size < mapping->end &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.bytes + size,
							  code.size - size, &instruction))) {
		size += instruction.length;
		block->offsets[++block->count] = size;
		block->exit = exit_of(&instruction);
		block->target = (block->key.ip + size + instruction.raw.imm[0].value.u) &
				low_bits_mask(bits);
	}
}

unsigned pt_code_block_find(const struct pt_code_block *block, uint64_t ip)
{
	unsigned position = 0;

	while (position < block->count && pt_code_block_ip(block, position) != ip)
		position++;
	return position;
}

const struct pt_code_block *pt_code_find(struct pt_code *code, const struct mapping *mapping,
					 uint64_t ip, unsigned bits)
{
	const struct pt_code_key key = { ip, (uintptr_t)mapping + bits / 32 };
	struct pt_code_block *block = HASH_FIND(&code->blocks, struct pt_code_block, &key);

	if (UNLIKELY(!block)) {
		if (code->blocks.count == MAX_CACHED_BLOCKS)
			hash_table_fini(&code->blocks);
		block = HASH_INSERT(&code->blocks, struct pt_code_block, &key);
		decode_block(block, code->binaries, mapping, bits);
	}
	return block->count ? block : NULL;
}

void pt_code_fini(struct pt_code *code)
{
	hash_table_fini(&code->blocks);
}
