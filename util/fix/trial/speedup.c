// SPDX-License-Identifier: GPL-2.0-only
/*
 * A machine's speed drifts, by a factor that two neighbouring runs mostly share. So each pair gives
 * one ratio, and the interval is Student's, around the mean of the ratios' logarithms. Ratios of
 * 2 and 1/2 then cancel, and one run that takes ten times as long widens the interval more than it
 * moves the mean.
 */
#include "util/fix/trial/speedup.h"

#include <assert.h>
#include <math.h>

/* Two builds of one source differ by about this much, through their paths and placement. */
static const double min_difference = 1.01;

/* The t distribution's 99.5% point. Between rows, the one for fewer degrees errs on the wide side.
 */
static double t_quantile(size_t degrees)
{
	static const struct {
		size_t degrees;
		double value;
	} table[] = { { 3, 5.841 },  { 4, 4.604 },  { 5, 4.032 },  { 6, 3.707 },  { 7, 3.499 },
		      { 8, 3.355 },  { 9, 3.250 },  { 10, 3.169 }, { 11, 3.106 }, { 13, 3.012 },
		      { 15, 2.947 }, { 19, 2.861 }, { 29, 2.756 }, { 59, 2.662 } };
	size_t row = 0;

	while (row + 1 < COUNT_OF(table) && table[row + 1].degrees <= degrees)
		row++;
	return table[row].value;
}

struct speedup speedup_of(const struct measured_pair *pairs, size_t count, bool higher_is_better)
{
	double before = 0, after = 0, squares = 0;

	assert(count >= SPEEDUP_MIN_PAIRS);
	for (size_t i = 0; i < count; i++) {
		before += log(pairs[i].before) / count;
		after += log(pairs[i].after) / count;
	}
	for (size_t i = 0; i < count; i++)
		squares += pow(log(pairs[i].before) - log(pairs[i].after) - (before - after), 2);
	double mean = higher_is_better ? after - before : before - after;
	double margin = t_quantile(count - 1) * sqrt(squares / (count - 1) / count);

	return (struct speedup){ count,	      exp(mean), exp(mean - margin), exp(mean + margin),
				 exp(before), exp(after) };
}

enum trial_outcome speedup_outcome(const struct speedup *speedup)
{
	if (speedup->low > min_difference)
		return TRIAL_FASTER;
	return speedup->high < 1 / min_difference ? TRIAL_SLOWER : TRIAL_NO_DIFFERENCE;
}
