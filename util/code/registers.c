// SPDX-License-Identifier: GPL-2.0-only
#include "util/code/registers.h"

bool registers_read_sampled(struct registers *registers, uint64_t *ip,
			    const struct instruction_set *set, uint64_t mask, struct cursor values)
{
	int position = 0; /* among the set's sampled registers */

	for (uint64_t rest = mask | set->sampled_registers; rest; rest &= rest - 1) {
		uint64_t bit = rest & -rest, value = mask & bit ? cursor_u64(&values) : 0;

		if (mask & bit & set->sampled_ip)
			*ip = value;
		if (mask & bit & set->sampled_registers)
			registers_set(registers,
				      set->sampled_order ? set->sampled_order[position] : position,
				      value);
		position += !!(bit & set->sampled_registers);
	}
	return !values.overran;
}
