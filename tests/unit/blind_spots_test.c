// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"
#include "util/base/scoped.h"
#include "util/record/soft/watch/blind_spots.h"

enum {
	IP = 0x401000,
	TID = 7,
	MS = 1000 * 1000,
};

static uint64_t tick(struct blind_spots *spots, int32_t tid)
{
	return blind_spots_note_tick(spots, &(struct sample_record){ .tid = tid },
				     &(struct access){ .ip = IP });
}

/* A burst whose four hits are @stride apart. Returns whether the spot was due for it. */
static bool probe(struct blind_spots *spots, uint64_t now_ms, uint64_t addr, uint64_t stride)
{
	struct blind_spot_key chosen;

	for (int i = 0; i < 10; i++)
		tick(spots, TID);
	if (!blind_spots_choose(spots, now_ms * MS, &chosen, 1))
		return false;
	for (uint64_t hit = 0; hit < 4; hit++)
		blind_spots_note_probe(spots,
				       &(struct sample_record){ .ip = chosen.ip,
								.tid = TID,
								.time_ns = now_ms * MS + hit },
				       addr + hit * stride);
	return true;
}

TEST(two_agreeing_bursts_convince_for_one_thread_until_one_differs)
{
	SCOPED(blind_spots) spots = { 0 };

	assert_true(probe(&spots, 20, 0x1000, 0));
	assert_int_equal(tick(&spots, TID), 0);
	assert_true(probe(&spots, 40, 0x1000, 0));
	assert_int_equal(tick(&spots, TID), 0x1000);
	assert_int_equal(tick(&spots, TID + 1), 0);
	assert_false(probe(&spots, 60, 0x2000, 0));
	assert_true(probe(&spots, 200, 0x2000, 0));
	assert_int_equal(tick(&spots, TID), 0);
}

TEST(a_belief_that_is_not_checked_again_runs_out)
{
	SCOPED(blind_spots) spots = { 0 };
	unsigned presumed = 0;

	probe(&spots, 20, 0x1000, 0);
	probe(&spots, 40, 0x1000, 0);
	for (int i = 0; i < 10000; i++)
		presumed += tick(&spots, TID) != 0;
	assert_in_range(presumed, 100, 4000);
}

TEST(an_address_that_moves_is_never_presumed_and_seldom_probed)
{
	SCOPED(blind_spots) spots = { 0 };
	unsigned probes = 0;

	for (uint64_t now_ms = 20; now_ms < 10000; now_ms += 20) {
		probes += probe(&spots, now_ms, 0x1000, 64);
		assert_int_equal(tick(&spots, TID), 0);
	}
	assert_in_range(probes, 2, 12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_agreeing_bursts_convince_for_one_thread_until_one_differs),
		cmocka_unit_test(a_belief_that_is_not_checked_again_runs_out),
		cmocka_unit_test(an_address_that_moves_is_never_presumed_and_seldom_probed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
