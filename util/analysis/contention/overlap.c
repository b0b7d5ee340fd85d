// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/overlap.h"

#include "util/analysis/contention/bursts.h"
#include "util/analysis/contention/lift.h"
#include "util/analysis/contention/short_turns.h"
#include "util/base/scoped.h"

/*
 * Timer samples measure time, and a line that costs none is no finding. A line moves only as often
 * as it is written, and as a second thread wants it, so both must show in the time too.
 */
static const double least_time_share = OVERLAP_MIN_PERCENT / 100.0, least_cause_share = 0.0025;

struct overlap_run {
	const struct overlap_setting *setting;
	const struct tally *tally;
	const struct tally_line *const *tested;
	double timer_samples; /* 0 for other sources */
	uint64_t timer_ns;
	struct overlap *results;
};

struct thread_touches {
	uint64_t key, count;
};

static bool has_frequent_cause(const struct touch *touches, size_t count, double fewest)
{
	SCOPED(hash_table) threads = { 0 };
	uint64_t all = 0, writes = 0, busiest = 0;

	for (const struct touch *touch = touches; touch < touches + count; touch++) {
		uint64_t key = (uint32_t)touch->tid;

		if (!touch_is_sighting(touch))
			continue;
		uint64_t own = ++HASH_INSERT(&threads, struct thread_touches, &key)->count;

		busiest = MAX(busiest, own);
		writes += touch->writes;
		all++;
	}
	return writes >= fewest && all - busiest >= fewest;
}

static uint64_t paired_samples(const struct overlap_run *run, const struct touch *touches,
			       size_t count)
{
	SCOPED_FREE struct touch *sightings = xcalloc(count, sizeof(*sightings));
	size_t sighted = touches_merge_sightings(touches, count, sightings);
	uint64_t paired = lift_paired_samples(sightings, sighted, run->setting->window_ns);

	if (paired && run->timer_samples &&
	    (!has_frequent_cause(touches, count, least_cause_share * run->timer_samples) ||
	     short_turns_seen(sightings, sighted, run->timer_ns)))
		return 0;
	return paired;
}

static struct overlap judge_times(const struct overlap_run *run, const struct touch *touches,
				  size_t count)
{
	uint64_t paired = paired_samples(run, touches, count);

	if (paired)
		return (struct overlap){ EVIDENCE_INFERRED, paired };
	uint64_t hits = bursts_proving_hits(touches, count);

	return (struct overlap){ hits ? EVIDENCE_WATCHPOINT : EVIDENCE_NONE, hits };
}

static void test_line(void *context, size_t line, const struct touch *touches, size_t count)
{
	const struct overlap_run *run = context;

	while (count && touches[count - 1].time_ns == TIME_UNKNOWN)
		count--;
	run->results[run->tested[line] - run->tally->lines.items] =
		judge_times(run, touches, count);
}

static bool is_worth_testing(const struct tally_line *line, double fewest_samples)
{
	bool written = false, several_threads = false;
	uint64_t samples = 0, touches = 0;

	for (const struct tally_row *row = line->rows; row < line->rows + line->row_count; row++) {
		written |= row->key.kind.writes;
		several_threads |= row->key.tid != line->rows->key.tid;
		samples += tally_row_samples(row);
		touches += row->count;
	}
	return written && several_threads && touches >= MIN_SHARING_SAMPLES &&
	       samples >= fewest_samples;
}

bool overlap_test(struct recording *recording, const struct tally *tally,
		  const struct overlap_setting *setting, struct overlap *results, struct error *err)
{
	SCOPED_ARRAY ARRAY(const struct tally_line *) tested = { 0 };
	double timer_samples = recording->source == SOURCE_SOFT ?
				       counts_get(&setting->totals->counts, COUNTER_SAMPLES) :
				       0;

	if (!setting->window_ns)
		return true;
	ARRAY_FOR_EACH(line, &tally->lines)
		if (is_worth_testing(line, least_time_share * timer_samples))
			ARRAY_PUSH(&tested, line);
	struct overlap_run run = { .setting = setting,
				   .tally = tally,
				   .tested = tested.items,
				   .timer_samples = timer_samples,
				   .timer_ns = sample_source_timer_ns(&recording->file),
				   .results = results };

	return touches_visit(recording, setting->line_size, tested.items, tested.count, test_line,
			     &run, err);
}
