// SPDX-License-Identifier: GPL-2.0-only
/* The units that options take. */
#include "cmd/options/amount_setters.h"
#include "tests/support/unit.h"

TEST(each_unit_of_time_has_its_length)
{
	static const struct {
		const char *text;
		uint64_t ns;
	} times[] = { { "7ns", 7 },
		      { "7us", 7000 },
		      { "7ms", 7000000 },
		      { "1.5s", 1500000000 },
		      { "2", 2000000000 },
		      { "2m", 120000000000 },
		      { "2 h", 7200000000000 } };
	struct error err;
	uint64_t ns;

	for (size_t i = 0; i < COUNT_OF(times); i++) {
		assert_true(option_set_seconds(&ns, times[i].text, &err));
		assert_int_equal(ns, times[i].ns);
	}
	assert_true(option_set_milliseconds(&ns, "2", &err));
	assert_int_equal(ns, 2000000);
	assert_false(option_set_seconds(&ns, "2 weeks", &err));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_unit_of_time_has_its_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
