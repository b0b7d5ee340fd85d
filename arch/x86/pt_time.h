// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the time of an Intel PT stream, in TSC ticks, from its timing packets. */
#pragma once

#include "arch/x86/pt_packet.h"
#include "arch/x86/pt_query.h"

/* Zeroed knows no time. */
struct pt_time {
	uint64_t now; /* 0 until the first TSC packet */
	uint64_t tsc; /* of the last one */

	bool has_crystal, first_mtc;
	uint64_t crystal_origin; /* the TSC at the crystal tick that the last TMA gave */
	uint64_t crystal_at_origin, crystal;

	uint8_t core_ratio; /* of the core clock to the bus clock */
	uint64_t cycles_origin, cycles;
};

/* @reference is a TSC near this part of the stream, for the top byte that packets lack. */
void pt_time_advance(struct pt_time *time, const struct pt_rates *rates,
		     const struct pt_packet *packet, uint64_t reference);

/* The TSC nearest to @reference whose low 56 bits are @low. */
uint64_t pt_time_widen(uint64_t low, uint64_t reference);
