// SPDX-License-Identifier: GPL-2.0-only
/* What the tables of A64 encodings share. Field names are those of the Arm architecture manual. */
#pragma once

#include "util/code/instruction.h"

enum {
	ARM64_FP = 29,
	ARM64_LR = 30,
	ARM64_SP = 31, /* in most fields, 31 is the zero register instead */
};

struct arm64_word {
	uint32_t bits;
	uint64_t ip;
};

struct arm64_encoding {
	uint32_t mask, match;
	void (*describe)(struct arm64_word word, struct instruction *out);
};

static inline uint32_t arm64_field(struct arm64_word word, unsigned low, unsigned count)
{
	return (word.bits >> low) & low_bits_mask(count);
}

static inline int64_t arm64_signed_field(struct arm64_word word, unsigned low, unsigned count)
{
	return (int64_t)extend_bits(word.bits >> low, count, true);
}

/* The register in the field at @low, where 31 is the zero register. */
static inline int arm64_register(struct arm64_word word, unsigned low)
{
	int number = (int)arm64_field(word, low, 5);

	return number == ARM64_SP ? NO_REGISTER : number;
}

static inline void arm64_changes(struct instruction *out, int number)
{
	if (number != NO_REGISTER)
		out->changes |= 1u << number;
}

static inline void arm64_computes(struct instruction *out, int target, struct formula value)
{
	arm64_changes(out, target);
	if (target != NO_REGISTER)
		out->effect = (struct register_effect){ EFFECT_COMPUTE, target, value };
}

static inline struct formula arm64_from_ip(uint64_t address)
{
	struct formula value = formula_sum(NO_REGISTER, (int64_t)address);

	value.from_ip = true;
	return value;
}

/* Rn or SP, plus Rm extended as `option` says and shifted left. */
static inline struct formula arm64_extended_sum(struct arm64_word word, unsigned shift)
{
	struct formula value = formula_sum((int)arm64_field(word, 5, 5), 0);

	value.index = arm64_register(word, 16);
	value.index_bits = 8 << arm64_field(word, 13, 2);
	value.index_signed = arm64_field(word, 15, 1);
	value.scale = 1 << shift;
	return value;
}

/* The first row that matches counts. Each table ends with a row that has no function. */
extern const struct arm64_encoding arm64_memory_encodings[], arm64_arithmetic_encodings[];
