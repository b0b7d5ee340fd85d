// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/trial/speedup.h"

#include <math.h>

#include "tests/support/unit.h"

TEST(the_interval_is_students_around_the_geometric_mean)
{
	const struct measured_pair pairs[] = { { 2, 1 }, { 40, 10 }, { 6, 3 }, { 4, 1 } };
	struct speedup speedup = speedup_of(pairs, COUNT_OF(pairs), false);
	/* The logarithms are 1, 2, 1 and 2 times ln 2, so the mean's standard error is this. */
	double margin = pow(2, 5.841 * sqrt(1.0 / 12));

	assert_float_equal(speedup.ratio, sqrt(8), 1e-6);
	assert_float_equal(speedup.low, sqrt(8) / margin, 1e-6);
	assert_float_equal(speedup.high, sqrt(8) * margin, 1e-6);
	assert_int_equal(speedup_outcome(&speedup), TRIAL_NO_DIFFERENCE);
}

static enum trial_outcome outcome_of(double before, double after, bool higher_is_better)
{
	struct measured_pair pairs[6];

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		pairs[i] = (struct measured_pair){ before * (1 + i), after * (1 + i) };
	struct speedup speedup = speedup_of(pairs, COUNT_OF(pairs), higher_is_better);

	return speedup_outcome(&speedup);
}

TEST(drift_that_both_runs_share_hides_nothing)
{
	assert_int_equal(outcome_of(1.05, 1, false), TRIAL_FASTER);
	assert_int_equal(outcome_of(1, 1.05, false), TRIAL_SLOWER);
	assert_int_equal(outcome_of(1, 1.05, true), TRIAL_FASTER);
	assert_int_equal(outcome_of(1.005, 1, false), TRIAL_NO_DIFFERENCE);
	assert_int_equal(outcome_of(1, 1.005, false), TRIAL_NO_DIFFERENCE);
}

/* From 1 to 2, and one run in ten takes five times as long. */
static double noisy_time(unsigned short *seed)
{
	return (1 + erand48(seed)) * (erand48(seed) < 0.1 ? 5 : 1);
}

TEST(noise_alone_is_seldom_a_difference)
{
	unsigned short seed[3] = { 1, 2, 3 };
	unsigned wrong = 0;

	for (int trial = 0; trial < 5000; trial++) {
		struct measured_pair pairs[12];

		for (size_t i = 0; i < COUNT_OF(pairs); i++) {
			pairs[i].before = noisy_time(seed);
			pairs[i].after = noisy_time(seed);
		}
		struct speedup speedup = speedup_of(pairs, COUNT_OF(pairs), false);

		wrong += speedup_outcome(&speedup) != TRIAL_NO_DIFFERENCE;
	}
	assert_in_range(wrong, 1, 50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_interval_is_students_around_the_geometric_mean),
		cmocka_unit_test(drift_that_both_runs_share_hides_nothing),
		cmocka_unit_test(noise_alone_is_seldom_a_difference),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
