// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"
#include "util/base/scoped.h"
#include "util/record/soft/watch/hot_lines.h"

enum {
	HOT = 0x1000,
	STREAM = 0x100000,
};

static void tick(struct hot_lines *lines, uint64_t addr)
{
	struct accesses accesses = { { { .addr = addr, .reads = true } }, 1 };

	hot_lines_note(lines, &(struct process){ 0 }, &(struct sample_record){ .tid = 7 },
		       accesses.items, &accesses);
}

/* Whether a line with @ticks is watched, beside @others that have one each. */
static bool is_chosen(struct hot_lines *lines, unsigned ticks, uint64_t others)
{
	struct line_heat chosen;

	while (ticks--)
		tick(lines, HOT);
	while (others--)
		tick(lines, STREAM + others * WATCHED_LINE_BYTES);
	return hot_lines_choose(lines, 0, &chosen) && chosen.key.offset == HOT;
}

TEST(two_ticks_make_a_line_hot_among_few)
{
	SCOPED(hot_lines) lines = { 0 };

	assert_false(is_chosen(&lines, 1, 10));
	assert_true(is_chosen(&lines, 2, 10));
}

TEST(among_many_lines_it_takes_three_ticks_or_an_earlier_burst)
{
	SCOPED(hot_lines) lines = { 0 };

	assert_false(is_chosen(&lines, 2, 80));
	assert_true(is_chosen(&lines, 3, 80));
	assert_true(is_chosen(&lines, 2, 80));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_ticks_make_a_line_hot_among_few),
		cmocka_unit_test(among_many_lines_it_takes_three_ticks_or_an_earlier_burst),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
