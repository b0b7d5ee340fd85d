// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/overlap.h"

#include "util/analysis/touches.h"
#include "util/base/scoped.h"

/*
 * A pair is two touches from different CPUs within one window, one of them a write. Threads that
 * take turns give pairs too, at each hand-over, so what counts is the lift: the pairs seen over
 * those expected if each CPU used the line at its own times.
 */
enum {
	FEWEST_PAIRS = 5
};

static const double least_lift = 0.5, least_time_share = 0.01;

struct overlap_run {
	const struct overlap_setting *setting;
	const struct tally *tally;
	const struct tally_line *const *tested;
	struct overlap *results;
};

struct touch_count {
	uint64_t all, reads;
};

struct lane {
	uint64_t key;
	struct touch_count in_window, so_far;
};

static struct lane *lane_of(struct hash_table *lanes, const struct touch *touch)
{
	uint64_t key = touch->cpu >= 0 ? (uint64_t)touch->cpu : 1ULL << 32 | (uint32_t)touch->tid;

	return HASH_INSERT(lanes, struct lane, &key);
}

static void count_touch(struct touch_count *count, const struct touch *touch, int step)
{
	count->all += step;
	count->reads += touch->writes ? 0 : step;
}

/* How many of @everyone's touches, less those of its own lane, pair with @touch. */
static uint64_t partners(const struct touch *touch, struct touch_count everyone,
			 struct touch_count own)
{
	return everyone.all - own.all - (touch->writes ? 0 : everyone.reads - own.reads);
}

static void test_line(void *context, size_t line, const struct touch *touches, size_t count)
{
	const struct overlap_run *run = context;
	const uint64_t window_ns = run->setting->window_ns;
	SCOPED(hash_table) lanes = { 0 };
	struct lane everyone = { 0 };
	uint64_t pairs = 0, paired = 0;
	double possible = 0;

	while (count && touches[count - 1].time_ns == TIME_UNKNOWN)
		count--;
	for (const struct touch *touch = touches, *oldest = touches; touch < touches + count;
	     touch++) {
		for (; touch->time_ns - oldest->time_ns > window_ns; oldest++) {
			count_touch(&lane_of(&lanes, oldest)->in_window, oldest, -1);
			count_touch(&everyone.in_window, oldest, -1);
		}
		struct lane *lane = lane_of(&lanes, touch);
		uint64_t near = partners(touch, everyone.in_window, lane->in_window);

		pairs += near;
		paired += near > 0;
		possible += partners(touch, everyone.so_far, lane->so_far);
		count_touch(&lane->in_window, touch, 1);
		count_touch(&lane->so_far, touch, 1);
		count_touch(&everyone.in_window, touch, 1);
		count_touch(&everyone.so_far, touch, 1);
	}
	if (paired < FEWEST_PAIRS)
		return;
	double near_share =
		(double)window_ns / MAX(touches[count - 1].time_ns - touches[0].time_ns, window_ns);

	if (pairs >= least_lift * possible * near_share * (2 - near_share))
		run->results[run->tested[line] - run->tally->lines.items] =
			(struct overlap){ EVIDENCE_INFERRED, paired };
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
	return written && several_threads && touches >= FEWEST_SHARING_SAMPLES &&
	       samples >= fewest_samples;
}

bool overlap_test(struct recording *recording, const struct tally *tally,
		  const struct overlap_setting *setting, struct overlap *results, struct error *err)
{
	SCOPED_ARRAY ARRAY(const struct tally_line *) tested = { 0 };
	double samples = counts_get(&setting->totals->counts, COUNTER_SAMPLES);
	/* Timer samples measure time, and a line that costs none is no finding. */
	double fewest_samples = recording->source == SOURCE_SOFT ? least_time_share * samples : 0;

	if (!setting->window_ns)
		return true;
	ARRAY_FOR_EACH(line, &tally->lines)
		if (is_worth_testing(line, fewest_samples))
			ARRAY_PUSH(&tested, line);
	struct overlap_run run = { setting, tally, tested.items, results };

	return touches_visit(recording, setting->line_size, tested.items, tested.count, test_line,
			     &run, err);
}
