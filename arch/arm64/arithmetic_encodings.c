// SPDX-License-Identifier: GPL-2.0-only
/* The data processing that addresses are made with. Of the rest, only which register it changes. */
#include "arch/arm64/encoding.h"

static unsigned width_bits(struct arm64_word word)
{
	return arm64_field(word, 31, 1) ? 64 : 32;
}

static void computes(struct arm64_word word, int target, struct formula value,
		     struct instruction *out)
{
	value.mask &= low_bits_mask(width_bits(word));
	arm64_computes(out, target, value);
}

/* Rd is SP in the forms that set no flags. */
static int sum_target(struct arm64_word word)
{
	return arm64_field(word, 29, 1) ? arm64_register(word, 0) : (int)arm64_field(word, 0, 5);
}

static uint64_t sum_sign(struct arm64_word word)
{
	return arm64_field(word, 30, 1) ? UINT64_MAX : 1;
}

static void address_from_ip(struct arm64_word word, struct instruction *out)
{
	uint64_t offset = arm64_signed_field(word, 5, 19) * 4 + arm64_field(word, 29, 2);
	uint64_t page = (word.ip >> 12) + offset;

	arm64_computes(out, arm64_register(word, 0),
		       arm64_from_ip(arm64_field(word, 31, 1) ? page << 12 : word.ip + offset));
}

static void add_immediate(struct arm64_word word, struct instruction *out)
{
	uint64_t amount = arm64_field(word, 10, 12) << (12 * arm64_field(word, 22, 1));

	computes(word, sum_target(word),
		 formula_sum((int)arm64_field(word, 5, 5), (int64_t)(sum_sign(word) * amount)),
		 out);
}

static void add_shifted(struct arm64_word word, struct instruction *out)
{
	struct formula value = formula_sum(arm64_register(word, 5), 0);

	value.index = arm64_register(word, 16);
	value.scale = (int64_t)(sum_sign(word) << arm64_field(word, 10, 6));
	computes(word, arm64_register(word, 0), value, out);
}

static void add_extended(struct arm64_word word, struct instruction *out)
{
	struct formula value = arm64_extended_sum(word, arm64_field(word, 10, 3));

	value.scale = (int64_t)(sum_sign(word) * value.scale);
	computes(word, sum_target(word), value, out);
}

static void move_register(struct arm64_word word, struct instruction *out)
{
	computes(word, arm64_register(word, 0), formula_sum(arm64_register(word, 16), 0), out);
}

static void move_immediate(struct arm64_word word, struct instruction *out)
{
	uint64_t bits = (uint64_t)arm64_field(word, 5, 16) << (16 * arm64_field(word, 21, 2));

	computes(word, arm64_register(word, 0), formula_sum(NO_REGISTER, (int64_t)bits), out);
}

/* SBFM and UBFM: the shifts by a constant and the extensions. */
static void move_bit_field(struct arm64_word word, struct instruction *out)
{
	unsigned rotation = arm64_field(word, 16, 6), top = arm64_field(word, 10, 6);
	struct formula value = formula_sum(NO_REGISTER, 0);

	value.index = arm64_register(word, 5);
	value.index_bits = top + 1;
	value.index_signed = !arm64_field(word, 30, 1);
	value.scale = 1;
	if (top >= rotation)
		value.index_shift = rotation;
	else
		value.scale = (int64_t)(UINT64_C(1) << ((width_bits(word) - rotation) % 64));
	computes(word, arm64_register(word, 0), value, out);
}

static void changes_rd_or_sp(struct arm64_word word, struct instruction *out)
{
	arm64_changes(out, (int)arm64_field(word, 0, 5));
}

static void changes_rd(struct arm64_word word, struct instruction *out)
{
	arm64_changes(out, arm64_register(word, 0));
}

static void multiply_add(struct arm64_word word, struct instruction *out)
{
	out->sum = (struct register_sum){ SUM_PRODUCT, arm64_register(word, 0),
					  arm64_register(word, 10), arm64_register(word, 5),
					  arm64_register(word, 16) };
	changes_rd(word, out);
}

const struct arm64_encoding arm64_arithmetic_encodings[] = {
	{ 0x1f000000, 0x10000000, address_from_ip },
	{ 0x1f800000, 0x11000000, add_immediate },
	{ 0x1fe00000, 0x0b000000, add_shifted },
	{ 0x1fe00000, 0x0b200000, add_extended },
	{ 0x7fe0ffe0, 0x2a0003e0, move_register },
	{ 0x7f800000, 0x52800000, move_immediate },
	{ 0x3f800000, 0x13000000, move_bit_field },
	{ 0xffe08000, 0x9b000000, multiply_add }, /* MADD */
	{ 0xff608000, 0x9b200000, multiply_add }, /* SMADDL, UMADDL */
	{ 0x7f800000, 0x72000000, changes_rd }, /* ANDS, TST */
	{ 0x1c000000, 0x10000000, changes_rd_or_sp }, /* others with an immediate */
	{ 0xffe0fc00, 0x9ac01000, changes_rd_or_sp }, /* IRG */
	{ 0x0e000000, 0x0a000000, changes_rd }, /* others on registers */
	{ 0x0e000000, 0x0e000000, changes_rd }, /* SIMD and floating point: a few do */
	{ 0x9e000000, 0x04000000, changes_rd_or_sp }, /* SVE: likewise */
	{ 0 },
};
