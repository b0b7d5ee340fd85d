// SPDX-License-Identifier: GPL-2.0-only
/*
 * What one machine instruction does to memory, to the general registers and to the flow of control,
 * in a form that is the same for every architecture. arch/ has the decoders. All thread-safe.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	INSTRUCTION_MAX_SIZE = 16,
	REGISTER_COUNT = 32, /* registers have their DWARF numbers */
	NO_REGISTER = -1,
};

/* (base + index * scale + displacement) & mask */
struct formula {
	int8_t base, index; /* NO_REGISTER if absent */
	uint8_t index_bits; /* how many low bits of the index count */
	bool index_signed;
	uint8_t index_shift; /* the extended index is first shifted right by this */
	bool from_ip; /* the displacement includes the IP, so it moves with the code */
	bool from_thread_pointer; /* which is then added too */
	int64_t scale, displacement;
	uint64_t mask;
};

static inline struct formula formula_sum(int base, int64_t displacement)
{
	return (struct formula){ .base = base,
				 .index = NO_REGISTER,
				 .index_bits = 64,
				 .displacement = displacement,
				 .mask = UINT64_MAX };
}

/* @bits is 1 to 64. */
static inline uint64_t low_bits_mask(unsigned bits)
{
	return UINT64_MAX >> (64 - bits);
}

static inline uint64_t extend_bits(uint64_t value, unsigned bits, bool is_signed)
{
	uint64_t sign = is_signed ? UINT64_C(1) << (bits - 1) : 0;

	return ((value & low_bits_mask(bits)) ^ sign) - sign;
}

struct memory_operand {
	uint32_t size; /* bytes; 0 if that varies, and then @address holds only if @masked */
	bool masked; /* a vector at @address, of which a mask chooses the elements */
	bool reads, writes, atomic;
	bool thread_local; /* relative to the thread pointer */
	struct formula address; /* from the registers as they are before the instruction */
};

enum effect_kind {
	EFFECT_NONE,
	EFFECT_COMPUTE, /* the target becomes @value */
	EFFECT_LOAD, /* it becomes the operand's content, extended and masked as @value's index */
	EFFECT_STORE, /* the operand becomes the target's low bytes; the target stays */
};

struct register_effect {
	enum effect_kind kind;
	int8_t target;
	struct formula value;
};

enum sum_kind {
	SUM_NONE,
	SUM_OPERAND, /* the target becomes @base plus the operand's content */
	SUM_PRODUCT, /* it becomes @base plus @left times @right */
};

/* Sums of 64 bits that no formula can express. Compilers index arrays with them. */
struct register_sum {
	enum sum_kind kind;
	int8_t target, base, left, right;
};

enum flow {
	FLOW_NEXT,
	FLOW_BRANCH, /* to the target, or on */
	FLOW_JUMP,
	FLOW_INDIRECT_JUMP,
	FLOW_CALL, /* also a system call, or whatever else goes on with everything changed */
	FLOW_END, /* a return or a trap */
};

struct instruction {
	uint32_t length;
	bool has_operand; /* it accesses memory; of several places, @operand is the main one */
	bool has_second;
	bool repeats; /* a string instruction: as often as the set's repeat_register says */
	struct memory_operand operand, second;
	enum flow flow;
	uint64_t target; /* of a direct branch, jump or call; else 0 */
	uint32_t changes; /* a bit for each register that it may change */
	struct register_effect effect; /* on one of them, where that is simple */
	struct register_sum sum;
};

struct instruction_set {
	uint16_t elf_machine;
	/* False if the bytes are no instruction. */
	bool (*decode)(const uint8_t *bytes, size_t size, uint64_t ip, struct instruction *out);
	/* Writes assembly text. NULL where we have no disassembler. */
	bool (*format)(const uint8_t *bytes, size_t size, uint64_t ip, char *text, size_t room);

	/* The calling convention. */
	int8_t result_register, argument_register; /* the first of each */
	uint32_t preserved_registers; /* a bit for each that survives a call */
	uint8_t direct_call_length;
	int8_t link_register; /* gets the return address; NO_REGISTER if a call pushes that */
	uint64_t code_address_mask; /* removes the signature from a return address */

	/* The rest is for the software sampler. */
	const char *uname_machine;
	uint8_t alignment; /* of instructions */
	int8_t stack_pointer, frame_pointer, repeat_register;
	uint64_t sampled_registers; /* for perf_event_attr.sample_regs_user */
	uint64_t sampled_ip; /* the IP's bit in such a mask */
	const int8_t *sampled_order; /* the register of each set bit; NULL if they are in order */
	bool plain_jump_tables; /* pointers or 32-bit offsets, at an address in one instruction */
	bool watchpoints_trap_after; /* the IP of a hit is that of the next instruction */
};
