// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"
#include "util/base/scoped.h"
#include "util/record/soft/duty_cycle.h"

enum {
	PERIOD_NS = 500000,
	PERIODS_PER_SECOND = 2000,
};

struct outcome {
	uint64_t ticks, weighed_ns;
};

/* One busy thread. The recorder gets to look only in every @looks_every periods. */
static struct outcome simulate(double budget, uint64_t cost_ns, unsigned seconds,
			       unsigned looks_every)
{
	SCOPED(duty_cycle) cycle = { PERIOD_NS, budget };
	struct outcome outcome = { 0 };

	for (uint64_t step = 0; step < (uint64_t)seconds * PERIODS_PER_SECOND; step++) {
		uint64_t now_ns = 1 + step * PERIOD_NS;

		if (step % looks_every == 0) {
			if (duty_cycle_wants_cost(&cycle, now_ns))
				duty_cycle_settle(&cycle, cost_ns);
			duty_cycle_advance(&cycle, now_ns);
		}
		if (!cycle.in_gap) {
			outcome.ticks++;
			outcome.weighed_ns += duty_cycle_weigh(&cycle, now_ns);
		}
	}
	return outcome;
}

TEST(a_short_run_cheap_ticks_and_no_budget_get_the_full_rate)
{
	assert_int_equal(simulate(0.02, 25000, 2, 1).ticks, 2 * PERIODS_PER_SECOND);
	assert_int_equal(simulate(0.02, 1000, 20, 1).ticks, 20 * PERIODS_PER_SECOND);
	assert_int_equal(simulate(0, 25000, 20, 1).ticks, 20 * PERIODS_PER_SECOND);
}

TEST(a_long_run_keeps_its_budget)
{
	uint64_t cost_ms = simulate(0.02, 25000, 200, 1).ticks * 25000 / 1000000;

	assert_in_range(cost_ms, 1000, 2000);
}

TEST(weights_add_up_to_the_run_even_if_the_recorder_is_always_late)
{
	assert_in_range(simulate(0.02, 25000, 200, 1).weighed_ns / 1000000, 199500, 200001);
	assert_in_range(simulate(0.02, 25000, 200, 301).weighed_ns / 1000000, 199300, 200001);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_short_run_cheap_ticks_and_no_budget_get_the_full_rate),
		cmocka_unit_test(a_long_run_keeps_its_budget),
		cmocka_unit_test(weights_add_up_to_the_run_even_if_the_recorder_is_always_late),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
