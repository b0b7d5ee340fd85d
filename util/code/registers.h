// SPDX-License-Identifier: GPL-2.0-only
/* What is known of a thread's general registers, by their DWARF numbers. Zeroed knows nothing. */
#pragma once

#include "util/base/cursor.h"
#include "util/code/instruction.h"

struct registers {
	uint32_t known; /* a bit for each */
	uint64_t values[REGISTER_COUNT];
};

static inline bool registers_know(const struct registers *registers, int number)
{
	return registers->known >> number & 1;
}

static inline void registers_set(struct registers *registers, int number, uint64_t value)
{
	registers->known |= 1u << number;
	registers->values[number] = value;
}

/*
 * Adds the @values of a sample, which has one for each bit of @mask, the event's sample_regs_user.
 * *@ip is set only if the IP is among them. False if the values end early.
 */
bool registers_read_sampled(struct registers *registers, uint64_t *ip,
			    const struct instruction_set *set, uint64_t mask, struct cursor values);
