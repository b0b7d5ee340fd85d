// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/trust.h"

#include <inttypes.h>

void trust_add_notes(const struct contention *contention)
{
	if (!contention->totals.counts.snooped && contention->line_count)
		notes_remark(
			contention->recording->notes,
			"The samples carry no HITM or peer snoops, so sharing is inferred from timing.");
}

const char *trust_why_empty(const struct contention *contention, struct arena *arena)
{
	const struct access_counts *totals = &contention->totals.counts;
	uint64_t samples = counts_get(totals, COUNTER_SAMPLES);

	if (!samples && contention->recording->filter.apply)
		return "No sample passes the filters. Try fewer of them.";
	if (!samples)
		return "The recording holds no samples. Record a longer run, or sample more often (-F, -c).";
	if (samples == totals->classes[CLASS_NO_ACCESS])
		return "No sample says whether it is a load or a store. Record with 'memprof record'.";
	if (!contention->window_ns)
		return "No sample shows a snoop, and they lack the times from which to infer sharing. Record longer, with timestamps.";
	if (!counts_get(totals, COUNTER_STORES) && !totals->locked)
		return "No load shows a snoop, and without stores sharing cannot be inferred. Record with -t load,store.";
	return arena_printf(
		arena,
		"None of the %" PRIu64
		" samples shows a snoop, and no line was used by two CPUs at once with one writing. Record a longer run with the threads busy, or list every line with --show-all.",
		samples);
}
