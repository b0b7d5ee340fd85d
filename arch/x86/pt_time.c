// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pt_time.h"

static void set_now(struct pt_time *time, uint64_t ticks)
{
	time->now = MAX(time->now, ticks);
	time->cycles_origin = time->now;
	time->cycles = 0;
}

uint64_t pt_time_widen(uint64_t low, uint64_t reference)
{
	const uint64_t span = UINT64_C(1) << 56;
	uint64_t ahead = (low - reference) & (span - 1);

	if (ahead >= span / 2 && reference >= span - ahead)
		return reference - (span - ahead);
	return reference + ahead;
}

static void take_tsc(struct pt_time *time, uint64_t low, uint64_t reference)
{
	time->tsc = time->now = pt_time_widen(low, reference);
	time->has_crystal = false;
	set_now(time, time->tsc);
}

/* TMA gives 16 bits of the crystal clock, and how many TSC ticks ago it got there. */
static void take_tma(struct pt_time *time, const struct pt_rates *rates, uint64_t payload)
{
	time->has_crystal = time->first_mtc = time->tsc && rates->crystal_ticks;
	time->crystal_origin = time->tsc - (payload >> 24 & 0x1ff);
	time->crystal = time->crystal_at_origin = payload & 0xffff;
}

static void take_mtc(struct pt_time *time, const struct pt_rates *rates, uint64_t payload)
{
	unsigned shift = rates->mtc_shift;
	/* TMA's 16 bits may not reach as high as the 8 that MTC gives. */
	uint64_t span = time->first_mtc && shift > 8 ? 1U << (16 - shift) : 256;
	uint64_t periods = (payload - (time->crystal >> shift) - 1) % span + 1;

	time->crystal = ((time->crystal >> shift) + periods) << shift;
	if (time->first_mtc) {
		/* From here on the higher bits are known, so count in MTC's terms. */
		uint64_t correction = ((payload - (time->crystal >> shift)) & 0xff) << shift;

		time->crystal += correction;
		time->crystal_at_origin += correction;
	}
	time->first_mtc = false;
	set_now(time, time->crystal_origin + (time->crystal - time->crystal_at_origin) *
						     rates->tsc_ticks / rates->crystal_ticks);
}

static void take_cyc(struct pt_time *time, const struct pt_rates *rates, uint64_t cycles)
{
	time->cycles += cycles;
	time->now = MAX(time->now,
			time->cycles_origin + time->cycles * rates->tsc_ratio / time->core_ratio);
}

void pt_time_advance(struct pt_time *time, const struct pt_rates *rates,
		     const struct pt_packet *packet, uint64_t reference)
{
	if (packet->kind == PT_TSC) {
		take_tsc(time, packet->payload, reference);
	} else if (packet->kind == PT_TMA) {
		take_tma(time, rates, packet->payload);
	} else if (packet->kind == PT_MTC && time->has_crystal) {
		take_mtc(time, rates, packet->payload);
	} else if (packet->kind == PT_CYC && time->now && time->core_ratio) {
		take_cyc(time, rates, packet->payload);
	} else if (packet->kind == PT_CBR) {
		time->core_ratio = packet->payload;
		set_now(time, time->now);
	} else if (packet->kind == PT_OVF) {
		/* MTCs may have been dropped, so the next one cannot be placed. */
		time->has_crystal = false;
	}
}
