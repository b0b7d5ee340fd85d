// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/blindness.h"

enum {
	SLOTS = 4096,
	WINDOWS_IN_A_SLOT = 2,
	FEW_SAMPLES = 16,
};

/* Bits are numbers modulo 64, which tells one from several well enough. */
struct time_slot {
	uint64_t cpus, threads, samples;
};

struct slot_scan {
	uint64_t first_ns, slot_ns;
	struct time_slot slots[SLOTS];
};

static void place_sample(void *context, void *private, size_t line UNUSED,
			 const struct mem_sample *sample)
{
	const struct slot_scan *scan = context;
	uint64_t position = (sample->time_ns - scan->first_ns) / scan->slot_ns;

	if (sample->role != ROLE_MEASURED || position >= SLOTS)
		return;
	struct time_slot *slot = (struct time_slot *)private + position;

	slot->cpus |= UINT64_C(1) << (sample->cpu & 63);
	slot->threads |= UINT64_C(1) << (sample->tid & 63);
	slot->samples++;
}

static void collect(void *context, void *private)
{
	struct time_slot *sums = ((struct slot_scan *)context)->slots;
	const struct time_slot *slots = private;

	for (size_t i = 0; i < SLOTS; i++) {
		sums[i].cpus |= slots[i].cpus;
		sums[i].threads |= slots[i].threads;
		sums[i].samples += slots[i].samples;
	}
}

static bool ran_in_parallel(struct contention *contention)
{
	const struct totals *totals = &contention->totals;
	struct slot_scan scan = { totals->first_ns,
				  MAX((totals->last_ns - totals->first_ns) / SLOTS,
				      WINDOWS_IN_A_SLOT * contention->window_ns) +
					  1 };
	uint64_t samples = 0;

	contention_scan(contention, &(struct line_scan){ "Looking for parallel work",
							 sizeof(scan.slots), place_sample, collect,
							 &scan, .other_lines_too = true });
	for (const struct time_slot *slot = scan.slots; slot < scan.slots + SLOTS; slot++)
		if (__builtin_popcountll(slot->cpus) > 1 && __builtin_popcountll(slot->threads) > 1)
			samples += slot->samples;
	return samples >= FEW_SAMPLES;
}

const char *blindness_of(struct contention *contention)
{
	const struct totals *totals = &contention->totals;

	/* Only the timer samples every running thread, whatever it does. */
	if (contention->recording->source == SOURCE_SOFT)
		return ran_in_parallel(contention) ? NULL :
						     "hardly ever has two threads running at once";
	if (totals->first_ns >= totals->last_ns)
		return "has no times";
	if (!counts_get(&totals->counts, COUNTER_STORES) && !totals->counts.locked)
		return "has no stores";
	return NULL;
}
