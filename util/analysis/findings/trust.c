// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/trust.h"

#include <inttypes.h>
#include <math.h>

#include "util/analysis/findings/grouping.h"
#include "util/analysis/findings/near_misses.h"
#include "util/analysis/findings/timer_survey.h"
#include "util/base/scoped.h"
#include "util/perfdata/extensions/soft_summary.h"

enum {
	/* Below these, a line with a tenth of the samples may well go without five pairs or snoops.
	 */
	ENOUGH_PARALLEL_SAMPLES = 300,
	ENOUGH_HARDWARE_SAMPLES = 200,
	FEW_ADDRESSES_PERCENT = 25,
};

/* Threads that run at once for less of the samples than this hardly get to contend. */
static const double min_parallel_share = 0.1;
/* A launcher such as taskset may be sampled elsewhere before it confines the program. */
static const double one_cpu_share = 0.95;
/* So much of the samples, in code or on lines that cannot be judged, could hide false sharing. */
static const double notable_share = 0.05;

struct assessment {
	const struct contention *contention;
	uint64_t samples;
	unsigned doubts;
	struct buffer reasons;
};

static void assessment_fini(struct assessment *assessment)
{
	buffer_fini(&assessment->reasons);
}

#define DOUBT(assessment, doubt, ...)                                                    \
	((assessment)->doubts |= (doubt),                                                \
	 buffer_add_text(&(assessment)->reasons, (assessment)->reasons.size ? " " : ""), \
	 buffer_printf(&(assessment)->reasons, __VA_ARGS__))

static double run_seconds(const struct recording_totals *totals)
{
	return totals->last_ns > totals->first_ns ? (totals->last_ns - totals->first_ns) / 1e9 : 0;
}

static double traced_percent(const struct recording_totals *totals)
{
	double samples = counts_get(&totals->counts, COUNTER_SAMPLES);
	double traced = samples - totals->counts.classes[CLASS_NO_ACCESS] - totals->presumed;

	return 100 * MAX(traced, 0) / MAX(samples, 1);
}

static void doubt_short_run(struct assessment *assessment, const char *what, uint64_t has,
			    unsigned needed)
{
	double seconds = run_seconds(&assessment->contention->totals);
	double seconds_each = has > 1 && seconds ? seconds / (has - 1) : 0.001;

	DOUBT(assessment, DOUBT_TOO_SHORT,
	      "The run is too short to judge: it has %" PRIu64
	      " of the %u %s needed. Let it work for at least %.1f s, or raise -F.",
	      has, needed, what, ceil(10 * needed * seconds_each) / 10);
}

static double busiest_cpu_share(const struct recording_totals *totals)
{
	uint64_t all = 0, most = 0;

	for (size_t cpu = 0; cpu < COUNT_OF(totals->cpu_samples); cpu++) {
		all += totals->cpu_samples[cpu];
		most = MAX(most, totals->cpu_samples[cpu]);
	}
	return all ? (double)most / all : 1;
}

static void doubt_parallelism(struct assessment *assessment, double parallel_share)
{
	const struct recording_totals *totals = &assessment->contention->totals;
	double on_one_cpu = busiest_cpu_share(totals);

	if (__builtin_popcountll(totals->thread_bits) < 2)
		DOUBT(assessment, DOUBT_NOT_AT_ONCE,
		      "Only one thread was sampled, and it takes two on different CPUs to contend. Record the program while several of its threads are busy.");
	else if (on_one_cpu >= (parallel_share < min_parallel_share ? one_cpu_share : 1))
		DOUBT(assessment, DOUBT_NOT_AT_ONCE,
		      "All threads ran on one CPU%s, and they contend only while they run at once. Keep several busy, on two or more CPUs.",
		      on_one_cpu < 1 ? " nearly all the time" : "");
	else if (parallel_share < min_parallel_share)
		DOUBT(assessment, DOUBT_NOT_AT_ONCE,
		      "Two threads ran at once in only %.0f%% of the samples, and only then can they contend. Record under more load, on CPUs that nothing else uses.",
		      100 * parallel_share);
}

static void assess_timer(struct assessment *assessment, const struct timer_survey *survey)
{
	const struct recording_totals *totals = &assessment->contention->totals;
	uint64_t parallel = llround(survey->parallel_share * assessment->samples);
	double percent = traced_percent(totals);

	if (assessment->samples < ENOUGH_TIMER_SAMPLES)
		doubt_short_run(assessment, "samples", assessment->samples, ENOUGH_TIMER_SAMPLES);
	doubt_parallelism(assessment, survey->parallel_share);
	if (!assessment->doubts && parallel < ENOUGH_PARALLEL_SAMPLES)
		doubt_short_run(assessment, "samples with two threads running", parallel,
				ENOUGH_PARALLEL_SAMPLES);
	if (survey->undecodable_share >= notable_share)
		DOUBT(assessment, DOUBT_UNDECODABLE,
		      "%.0f%% of the samples are in code that the software sampler cannot decode, such as 32-bit code (%s). Build it for x86-64 or AArch64.",
		      100 * survey->undecodable_share, survey->undecodable_module);
	else if (percent < FEW_ADDRESSES_PERCENT && assessment->samples >= ENOUGH_TIMER_SAMPLES)
		DOUBT(assessment, DOUBT_FEW_ADDRESSES,
		      "Few samples gave an address (%.0f%%). The program may compute in registers, but unoptimised code hides its addresses too: if this is such a build, use -O1 or more.",
		      percent);
}

static void assess_hardware(struct assessment *assessment)
{
	const struct recording_totals *totals = &assessment->contention->totals;
	const struct access_counts *counts = &totals->counts;
	uint64_t with_address = assessment->samples - counts->classes[CLASS_NO_ACCESS] -
				counts->classes[CLASS_LOAD_NO_ADDRESS] -
				counts->classes[CLASS_STORE_NO_ADDRESS];

	if (assessment->samples == counts->classes[CLASS_NO_ACCESS]) {
		DOUBT(assessment, DOUBT_CANNOT_INFER | DOUBT_FEW_ADDRESSES,
		      "No sample says whether it is a load or a store. Record with 'memprof record'.");
		return;
	}
	if (assessment->samples < ENOUGH_HARDWARE_SAMPLES)
		doubt_short_run(assessment, "samples", assessment->samples,
				ENOUGH_HARDWARE_SAMPLES);
	else if (with_address < ENOUGH_HARDWARE_SAMPLES)
		DOUBT(assessment, DOUBT_FEW_ADDRESSES,
		      "Few samples gave an address (%" PRIu64 "). Record for longer.",
		      with_address);
	/* Events are sampled, not time, so a thread without samples may well have been running. */
	doubt_parallelism(assessment, 1);
	if (!counts_get(counts, COUNTER_STORES) && !counts->locked)
		DOUBT(assessment, DOUBT_CANNOT_INFER,
		      "The recording has no stores, so sharing that no load reports goes unseen. Record with -t load,store.");
	else if (totals->first_ns >= totals->last_ns)
		DOUBT(assessment, DOUBT_CANNOT_INFER,
		      "The samples lack the times from which to infer sharing that no load reports. Record with timestamps.");
}

static void doubt_unclear(struct assessment *assessment, const struct findings *findings)
{
	double share = 0;

	for (size_t i = 0; i < findings->finding_count; i++)
		if (findings->list[i].total->verdict == VERDICT_UNCLEAR)
			share += findings->list[i].total->contended_share;
	if (share >= notable_share)
		DOUBT(assessment, DOUBT_UNCLEAR,
		      "%.0f%% of the samples are on contended lines whose sharing is unclear. Record for longer, and include every process that uses them.",
		      100 * share);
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

static void remark_on_timer(const struct assessment *assessment)
{
	const struct contention *contention = assessment->contention;

	notes_remark(
		contention->recording->notes,
		"%.0f%% of the timer's samples gave an address. The software sampler sees no cache level, latency or kernel code. A share is time spent on the data, not the gain from a fix: measure that.",
		traced_percent(&contention->totals));
	if (contention->totals.presumed)
		notes_remark(
			contention->recording->notes,
			"Another %.1f%% are charged to the one address that their instruction used whenever it was probed. They count as time, not as evidence.",
			100.0 * contention->totals.presumed / assessment->samples);
	remark_on_watchpoints(contention->recording);
}

static const char *explain_no_findings(const struct assessment *assessment, struct arena *arena)
{
	const struct contention *contention = assessment->contention;
	const char *lines = "--show-all lists every line.";

	if (source_traits[contention->recording->source].measures_time)
		return arena_printf(
			arena,
			"No data that takes %d%% of the time or more was used by two CPUs at once with one writing. %s",
			MIN_TIME_PERCENT, lines);
	if (!contention->totals.counts.snooped)
		return arena_printf(
			arena,
			"No sample shows a snoop, and no line was used by two CPUs at once with one writing. %s",
			lines);
	if (!contention->line_count)
		return "The only snoops are those of the heap tracker, which are not the program's.";
	return "The snoops are too few on any line, or show no second CPU or no write, and no line was used by two CPUs at once with one writing.";
}

static bool has_false_sharing(const struct findings *findings)
{
	for (size_t i = 0; i < findings->finding_count; i++)
		if (verdict_has_false_sharing(findings->list[i].total->verdict))
			return true;
	return false;
}

void trust_assess(struct findings *findings, struct contention *contention, struct arena *arena)
{
	const struct recording *recording = contention->recording;
	SCOPED(assessment) assessment = { contention,
					  counts_get(&contention->totals.counts, COUNTER_SAMPLES) };
	bool by_timer = source_traits[recording->source].measures_time;

	if (!assessment.samples && recording->filter.apply) {
		DOUBT(&assessment, DOUBT_TOO_SHORT,
		      "No sample passes the filters. Try fewer of them.");
	} else if (!assessment.samples) {
		DOUBT(&assessment, DOUBT_TOO_SHORT,
		      "The recording holds no samples. Record a longer run, or sample more often (-F, -c).");
	} else if (by_timer) {
		struct timer_survey survey = timer_survey_take(contention);

		assess_timer(&assessment, &survey);
	} else {
		assess_hardware(&assessment);
	}
	doubt_unclear(&assessment, findings);
	if (!has_false_sharing(findings) && !(assessment.doubts & DOUBT_NOT_AT_ONCE))
		near_misses_remark(contention);
	if (by_timer)
		remark_on_timer(&assessment);
	else if (!contention->totals.counts.snooped && findings->finding_count)
		notes_remark(
			recording->notes,
			"The samples carry no HITM or peer snoops, so sharing is inferred from timing.");
	findings->doubts = assessment.doubts;
	if (assessment.doubts)
		findings->why_inconclusive = arena_strdup(arena, buffer_text(&assessment.reasons));
	if (!findings->finding_count)
		findings->why_empty = assessment.samples ? explain_no_findings(&assessment, arena) :
							   findings->why_inconclusive;
}
