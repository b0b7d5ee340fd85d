// SPDX-License-Identifier: GPL-2.0-only
/* Loads, stores, pairs, exclusives and atomics. */
#include "arch/arm64/encoding.h"

enum direction {
	STORE = 1,
	LOAD = 2,
	ATOMIC = 4,
	UPDATE = LOAD | STORE | ATOMIC,
};

static struct formula base_plus(struct arm64_word word, int64_t offset)
{
	return formula_sum((int)arm64_field(word, 5, 5), offset);
}

static void accesses(struct instruction *out, unsigned direction, uint32_t size,
		     struct formula address)
{
	/* The top byte of a pointer may hold a tag. */
	if (!address.from_ip)
		address.mask = low_bits_mask(56);
	out->has_operand = true;
	out->operand = (struct memory_operand){ .size = size,
						.reads = direction & LOAD,
						.writes = direction & STORE,
						.atomic = direction & ATOMIC,
						.address = address };
}

static bool is_vector(struct arm64_word word)
{
	return arm64_field(word, 26, 1);
}

static unsigned direction_of_l(struct arm64_word word)
{
	return arm64_field(word, 22, 1) ? LOAD : STORE;
}

static uint32_t plain_size(struct arm64_word word)
{
	return 1u << arm64_field(word, 30, 2);
}

/* log2 of the size in the single-register forms, where opc also selects the Q registers. */
static unsigned single_shift(struct arm64_word word)
{
	return is_vector(word) && arm64_field(word, 23, 1) ? 4 : arm64_field(word, 30, 2);
}

static void loads_register(struct arm64_word word, struct instruction *out)
{
	unsigned opc = arm64_field(word, 22, 2);
	struct formula value = formula_sum(NO_REGISTER, 0);

	value.index_bits = 8 * plain_size(word);
	value.index_signed = opc >= 2;
	value.mask = opc == 3 ? UINT32_MAX : UINT64_MAX;
	arm64_computes(out, arm64_register(word, 0), value);
	if (out->effect.kind)
		out->effect.kind = EFFECT_LOAD;
}

static void single(struct arm64_word word, struct formula address, struct instruction *out)
{
	unsigned opc = arm64_field(word, 22, 2);
	bool loads = is_vector(word) ? opc & 1 : opc;

	if (!is_vector(word) && plain_size(word) == 8 && opc >= 2)
		return; /* a prefetch */
	accesses(out, loads ? LOAD : STORE, 1u << single_shift(word), address);
	if (is_vector(word))
		return;
	if (loads)
		loads_register(word, out);
	else if (arm64_register(word, 0) != NO_REGISTER)
		out->effect = (struct register_effect){ EFFECT_STORE, arm64_register(word, 0) };
}

static void write_back(struct arm64_word word, int64_t offset, struct instruction *out)
{
	arm64_computes(out, (int)arm64_field(word, 5, 5), base_plus(word, offset));
}

static void single_scaled(struct arm64_word word, struct instruction *out)
{
	single(word, base_plus(word, arm64_field(word, 10, 12) << single_shift(word)), out);
}

/* Unscaled, post-indexed, unprivileged and pre-indexed, in the order of bits 11:10. */
static void single_unscaled(struct arm64_word word, struct instruction *out)
{
	int64_t offset = arm64_signed_field(word, 12, 9);
	unsigned form = arm64_field(word, 10, 2);

	single(word, base_plus(word, form == 1 ? 0 : offset), out);
	if (form & 1)
		write_back(word, offset, out);
}

static void single_indexed(struct arm64_word word, struct instruction *out)
{
	single(word, arm64_extended_sum(word, arm64_field(word, 12, 1) * single_shift(word)), out);
}

static void literal(struct arm64_word word, struct instruction *out)
{
	unsigned opc = arm64_field(word, 30, 2);

	if (opc == 3)
		return; /* a prefetch */
	accesses(out, LOAD, 4u << (is_vector(word) ? opc : opc & 1),
		 arm64_from_ip(word.ip + arm64_signed_field(word, 5, 19) * 4));
	if (!is_vector(word))
		arm64_changes(out, arm64_register(word, 0));
}

/* Non-temporal, post-indexed, offset and pre-indexed, in the order of bits 24:23. */
static void pair(struct arm64_word word, struct instruction *out)
{
	unsigned opc = arm64_field(word, 30, 2), form = arm64_field(word, 23, 2);
	uint32_t each = 4u << (is_vector(word) ? opc : opc >> 1);
	int64_t offset = arm64_signed_field(word, 15, 7) * each;

	accesses(out, direction_of_l(word), 2 * each, base_plus(word, form == 1 ? 0 : offset));
	if (out->operand.reads && !is_vector(word)) {
		arm64_changes(out, arm64_register(word, 0));
		arm64_changes(out, arm64_register(word, 10));
	}
	if (form & 1)
		write_back(word, offset, out);
}

static void exclusive(struct arm64_word word, struct instruction *out)
{
	bool is_pair = arm64_field(word, 21, 1);

	accesses(out, direction_of_l(word) | ATOMIC, plain_size(word) << is_pair,
		 base_plus(word, 0));
	arm64_changes(out, arm64_register(word, out->operand.reads ? 0 : 16));
	if (is_pair && out->operand.reads)
		arm64_changes(out, arm64_register(word, 10));
}

static void ordered(struct arm64_word word, struct instruction *out)
{
	accesses(out, direction_of_l(word), plain_size(word), base_plus(word, 0));
	if (out->operand.reads)
		arm64_changes(out, arm64_register(word, 0));
}

static void compare_and_swap(struct arm64_word word, struct instruction *out)
{
	accesses(out, UPDATE, plain_size(word), base_plus(word, 0));
	arm64_changes(out, arm64_register(word, 16));
}

static void compare_and_swap_pair(struct arm64_word word, struct instruction *out)
{
	accesses(out, UPDATE, 8 * plain_size(word), base_plus(word, 0));
	out->changes |= 3u << arm64_field(word, 16, 5);
}

static void load_acquire_pc(struct arm64_word word, struct instruction *out)
{
	accesses(out, LOAD, plain_size(word), base_plus(word, 0));
	arm64_changes(out, arm64_register(word, 0));
}

static void atomic_update(struct arm64_word word, struct instruction *out)
{
	accesses(out, UPDATE, plain_size(word), base_plus(word, 0));
	arm64_changes(out, arm64_register(word, 0));
}

static void structures(struct arm64_word word, uint32_t size, struct instruction *out)
{
	accesses(out, direction_of_l(word), size, base_plus(word, 0));
	if (arm64_field(word, 23, 1) && arm64_register(word, 16) == NO_REGISTER)
		write_back(word, size, out);
	else if (arm64_field(word, 23, 1))
		arm64_changes(out, (int)arm64_field(word, 5, 5));
}

static void whole_vectors(struct arm64_word word, struct instruction *out)
{
	static const uint8_t count_by_opcode[16] = { 4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2 };

	structures(word,
		   count_by_opcode[arm64_field(word, 12, 4)] * (8u << arm64_field(word, 30, 1)),
		   out);
}

static void vector_lanes(struct arm64_word word, struct instruction *out)
{
	unsigned count = 2 * arm64_field(word, 13, 1) + arm64_field(word, 21, 1) + 1;
	unsigned shift = arm64_field(word, 14, 2);

	if (shift == 3)
		shift = arm64_field(word, 10, 2);
	else if (shift == 2)
		shift += arm64_field(word, 10, 1);
	structures(word, count << shift, out);
}

const struct arm64_encoding arm64_memory_encodings[] = {
	{ 0x3b000000, 0x39000000, single_scaled },
	{ 0x3b200000, 0x38000000, single_unscaled },
	{ 0x3f200c00, 0x19000000, single_unscaled }, /* LDAPUR, STLUR */
	{ 0x3b200c00, 0x38200800, single_indexed },
	{ 0x3b000000, 0x18000000, literal },
	{ 0x7a000000, 0x28000000, pair },
	{ 0xfe000000, 0x6c000000, pair }, /* of D registers */
	{ 0xfe400000, 0x68400000, pair }, /* LDPSW */
	{ 0xbfa07c00, 0x08207c00, compare_and_swap_pair },
	{ 0x3fa07c00, 0x08a07c00, compare_and_swap },
	{ 0x3f800000, 0x08000000, exclusive },
	{ 0x3fa00000, 0x08800000, ordered },
	{ 0x3ffffc00, 0x38bfc000, load_acquire_pc },
	{ 0x3f208c00, 0x38200000, atomic_update },
	{ 0x3f20fc00, 0x38208000, atomic_update }, /* SWP */
	{ 0xbf200000, 0x0c000000, whole_vectors },
	{ 0xbf000000, 0x0d000000, vector_lanes },
	{ 0 },
};
