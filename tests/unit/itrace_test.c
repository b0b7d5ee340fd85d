// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "util/sample/itrace.h"

static struct itrace parsed(const char *text)
{
	struct itrace itrace;
	struct error err;

	if (!itrace_parse(&itrace, text, &err))
		fail_msg("%s: %s", text, err.text);
	return itrace;
}

TEST(letters_run_together_or_stand_apart)
{
	assert_int_equal(parsed("Mf").kinds, ITRACE_MEMORY | ITRACE_L1D);
	assert_int_equal(parsed(" M, f,").kinds, ITRACE_MEMORY | ITRACE_L1D);
	assert_int_equal(parsed("e-o+lg32l8d+aM").kinds, ITRACE_ERRORS | ITRACE_CALL_CHAINS |
								 ITRACE_BRANCH_HISTORY |
								 ITRACE_DEBUG_LOG | ITRACE_MEMORY);
}

TEST(without_letters_the_default_set_applies)
{
	assert_true(parsed("").defaulted);
	assert_true(parsed("Zs5").kinds & ITRACE_MEMORY);
	assert_true(parsed("Zs5").timeless);
	assert_int_equal(parsed("Zs5").skip, 5);
}

TEST(a_period_has_a_unit)
{
	assert_int_equal(parsed("i100usM").period, 100000);
	assert_int_equal(parsed("i100usM").kinds, ITRACE_INSTRUCTIONS | ITRACE_MEMORY);
	assert_int_equal(parsed("i1i").unit, ITRACE_INSTRUCTION_COUNT);
	assert_int_equal(parsed("y7").period, 7);
}

TEST(mistakes_are_named)
{
	static const char *const cases[][2] = {
		{ "Mk", "'k'" },
		{ "i10M", "unit" },
		{ "s", "number" },
		{ "g0", "1 to 1024" },
		{ "l2000", "1 to 1024" },
		{ "e+", "flag" },
		{ "i99999999999999999999", "too large" },
		{ "i99999999999999999ms", "too large" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct itrace itrace;
		struct error err;

		assert_false(itrace_parse(&itrace, cases[i][0], &err));
		assert_contains(err.text, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(letters_run_together_or_stand_apart),
		cmocka_unit_test(without_letters_the_default_set_applies),
		cmocka_unit_test(a_period_has_a_unit),
		cmocka_unit_test(mistakes_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
