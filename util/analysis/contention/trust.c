// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/trust.h"

#include <inttypes.h>
#include <math.h>

#include "util/analysis/contention/overlap.h"
#include "util/perfdata/extensions/soft_summary.h"

enum {
	/* Below this, a line with a tenth of the time may well go without five pairs. */
	ENOUGH_TIMER_SAMPLES = 1000,
	FEW_ADDRESSES_PERCENT = 25,
};

/* Less than this many CPUs at work, on average, may mean that no two ever were. */
static const double hardly_parallel = 1.1;

static double run_seconds(const struct totals *totals)
{
	return totals->last_ns > totals->first_ns ? (totals->last_ns - totals->first_ns) / 1e9 : 0;
}

static void warn_if_short(const struct contention *contention, uint64_t samples)
{
	double seconds_each =
		samples > 1 ? run_seconds(&contention->totals) / (samples - 1) : 0.001;

	if (samples >= ENOUGH_TIMER_SAMPLES)
		return;
	notes_warn(contention->recording->notes,
		   "The run is too short to %s: it has %" PRIu64
		   " of the %d samples needed. Let it work for at least %.1f s, or raise -F.",
		   contention->line_count ? "rule out more" : "judge", samples,
		   ENOUGH_TIMER_SAMPLES, ceil(10 * ENOUGH_TIMER_SAMPLES * seconds_each) / 10);
}

static void remark_on_watchpoints(const struct recording *recording)
{
	struct soft_summary summary;

	if (soft_summary_read(&recording->file, &summary, recording->notes) &&
	    summary.watchpoints != WATCHPOINTS_ON)
		notes_remark(
			recording->notes,
			"Watchpoints were %s, so a partner that spends little time on a line is missed.",
			summary.watchpoints == WATCHPOINTS_OFF ? "not used" :
								 "refused by the kernel");
}

static double traced_percent(const struct totals *totals)
{
	double samples = counts_get(&totals->counts, COUNTER_SAMPLES);
	double traced = samples - totals->counts.classes[CLASS_NO_ACCESS] - totals->presumed;

	return 100 * MAX(traced, 0) / MAX(samples, 1);
}

static void add_timer_notes(const struct contention *contention)
{
	uint64_t samples = counts_get(&contention->totals.counts, COUNTER_SAMPLES);
	double presumed = 100.0 * contention->totals.presumed / MAX(samples, 1);
	double percent = traced_percent(&contention->totals);

	warn_if_short(contention, samples);
	notes_remark(
		contention->recording->notes,
		"%.0f%% of the timer's samples gave an address%s. The software sampler sees no cache level, latency or kernel code; a line's share is the time spent on it, not all of which a fix will save.",
		percent,
		percent < FEW_ADDRESSES_PERCENT ?
			" (the rest computed in registers, or could not be traced)" :
			"");
	if (contention->totals.presumed)
		notes_remark(
			contention->recording->notes,
			"Another %.1f%% are charged to the one address that their instruction used whenever it was probed. They count as time, not as evidence.",
			presumed);
	remark_on_watchpoints(contention->recording);
}

void trust_add_notes(const struct contention *contention)
{
	if (contention->recording->source == SOURCE_SOFT)
		add_timer_notes(contention);
	else if (!contention->totals.counts.snooped && contention->line_count)
		notes_remark(
			contention->recording->notes,
			"The samples carry no HITM or peer snoops, so sharing is inferred from timing.");
}

static const char *why_timer_found_nothing(const struct contention *contention, uint64_t samples,
					   struct arena *arena)
{
	double seconds = run_seconds(&contention->totals);
	double busy_cpus = seconds ? samples * (contention->window_ns / 1e9) / seconds : 0;

	if (samples < ENOUGH_TIMER_SAMPLES)
		return "There are too few samples to tell. Record a longer run with the threads busy.";
	if (busy_cpus < hardly_parallel)
		return arena_printf(
			arena,
			"The program kept only %.1f CPUs busy in user code, on average, and threads contend only while they run at once. If it should be parallel, record it under more load or on idle CPUs.",
			busy_cpus);
	if (traced_percent(&contention->totals) < FEW_ADDRESSES_PERCENT)
		return "Few samples gave an address, and those show no line that two CPUs use at once. Unoptimised code hides its addresses: if this is such a build, use -O1 or more, or record for longer.";
	return arena_printf(
		arena,
		"No line that takes %d%% of the time or more was used by two CPUs at once with one writing. --show-all lists every line.",
		OVERLAP_MIN_PERCENT);
}

const char *trust_why_empty(const struct contention *contention, struct arena *arena)
{
	const struct access_counts *totals = &contention->totals.counts;
	uint64_t samples = counts_get(totals, COUNTER_SAMPLES);

	if (!samples && contention->recording->filter.apply)
		return "No sample passes the filters. Try fewer of them.";
	if (!samples)
		return "The recording holds no samples. Record a longer run, or sample more often (-F, -c).";
	if (contention->recording->source == SOURCE_SOFT)
		return why_timer_found_nothing(contention, samples, arena);
	if (samples == totals->classes[CLASS_NO_ACCESS])
		return "No sample says whether it is a load or a store. Record with 'memprof record'.";
	if (totals->snooped)
		return "The only snoops are those of the heap tracker, which are not the program's.";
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
