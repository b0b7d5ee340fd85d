// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/support/unit.h"
#include "util/base/alloc.h"
#include "util/base/scoped.h"
#include "util/record/run/priority.h"

enum {
	TRIES = 100 /* the scheduler may move the test too, now and then */
};

/* How often the caller changes its CPU, where /proc/loadavg has this many more threads than CPUs.
 */
static unsigned count_moves(int excess)
{
	char folder[] = "/tmp/memprof-proc-XXXXXX";
	cpu_set_t before, after;
	unsigned moves = 0;

	assert_int_equal(sched_getaffinity(0, sizeof(before), &before), 0);
	if (CPU_COUNT(&before) < 2)
		skip();
	assert_non_null(mkdtemp(folder));
	SCOPED_FREE char *path = xasprintf("%s/loadavg", folder);
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fprintf(file, "9000.00 0.50 0.25 %d/9999 4321\n", CPU_COUNT(&before) + excess);
	fclose(file);
	setenv("PROCFS_PATH", folder, 1);
	for (int i = 0; i < TRIES; i++) {
		int cpu = sched_getcpu();

		priority_move_on();
		moves += sched_getcpu() != cpu;
	}
	unlink(path);
	rmdir(folder);
	assert_int_equal(sched_getaffinity(0, sizeof(after), &after), 0);
	assert_true(CPU_EQUAL(&before, &after));
	return moves;
}

TEST(the_recorder_moves_on_only_where_each_cpu_has_one_thread)
{
	assert_in_range(count_moves(1), TRIES / 2, TRIES);
	assert_in_range(count_moves(0), 0, TRIES / 4);
	assert_in_range(count_moves(5000), 0, TRIES / 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_recorder_moves_on_only_where_each_cpu_has_one_thread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
