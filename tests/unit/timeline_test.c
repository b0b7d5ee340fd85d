// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "tests/support/scanned.h"
#include "util/machine/timeline.h"

static const char *data_path(const struct scanned *scanned, size_t sample)
{
	const struct mapping *data = scanned->samples.items[sample].data;

	return data ? data->backing->path : "unmapped";
}

TEST(a_late_mmap_record_still_covers_the_sample)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };

	scenario_load(&s, .time_ns = 9, .addr = 0x5040);
	scenario_load(&s, .time_ns = 10, .addr = 0x5040);
	scenario_mmap(&s, .time_ns = 10, .start = 0x5000, .path = "/ring");
	scanned_read(&read, &s);
	assert_string_equal(data_path(&read, 0), "unmapped");
	assert_string_equal(data_path(&read, 1), "/ring");
}

TEST(a_child_keeps_the_mappings_of_its_fork_until_it_execs)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };

	scenario_process(&s, .name = "shell");
	scenario_mmap(&s, .time_ns = 10, .start = 0x5000, .path = "/before");
	scenario_fork(&s, .time_ns = 20, .pid = 200, .parent = SCENARIO_PID);
	scenario_mmap(&s, .time_ns = 30, .start = 0x5000, .path = "/after");
	scenario_fork(&s, .time_ns = 35, .pid = 300, .parent = 200);
	scenario_exec(&s, .time_ns = 50, .pid = 200, .name = "tool");
	scenario_load(&s, .time_ns = 40, .addr = 0x5000);
	scenario_load(&s, .time_ns = 41, .addr = 0x5000, .pid = 200);
	scenario_load(&s, .time_ns = 60, .addr = 0x5000, .pid = 200);
	scenario_load(&s, .time_ns = 61, .addr = 0x5000, .pid = 300);
	scanned_read(&read, &s);
	assert_string_equal(data_path(&read, 0), "/after");
	assert_string_equal(data_path(&read, 1), "/before");
	assert_string_equal(data_path(&read, 2), "unmapped");
	assert_string_equal(data_path(&read, 3), "/before");
	assert_string_equal(read.samples.items[1].comm, "shell");
	assert_string_equal(read.samples.items[2].comm, "tool");
	assert_int_not_equal(read.samples.items[0].owner, read.samples.items[1].owner);
	assert_int_not_equal(read.samples.items[1].owner, read.samples.items[2].owner);
}

TEST(a_task_outlives_its_exit_until_its_tid_is_used_again)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };

	scenario_process(&s, .name = "first");
	scenario_process(&s, .pid = 200, .name = "second");
	scenario_fork(&s, .time_ns = 10, .tid = 150);
	scenario_comm(&s, .time_ns = 15, .tid = 150, .name = "worker");
	scenario_exit(&s, .time_ns = 20, .tid = 150);
	scenario_fork(&s, .time_ns = 30, .pid = 200, .tid = 150);
	scenario_load(&s, .time_ns = 12, .tid = 150, .addr = SCENARIO_HEAP);
	scenario_load(&s, .time_ns = 25, .tid = 150, .addr = SCENARIO_HEAP);
	scenario_load(&s, .time_ns = 30, .pid = 200, .tid = 150, .addr = SCENARIO_HEAP);
	scanned_read(&read, &s);
	assert_string_equal(read.samples.items[0].comm, "first");
	assert_string_equal(read.samples.items[1].comm, "worker");
	assert_string_equal(read.samples.items[2].comm, "second");
}

TEST(a_thread_without_records_lives_in_its_process)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };

	scenario_process(&s, .name = "app");
	scenario_load(&s, .tid = 177, .addr = SCENARIO_HEAP);
	scanned_read(&read, &s);
	assert_string_equal(data_path(&read, 0), "//anon");
	assert_null(read.samples.items[0].comm);
}

TEST(kernel_addresses_do_not_hide_behind_an_unmapped_user_one)
{
	const uint64_t kernel = 0xffffffff81000000;
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };

	scenario_process(&s, .name = "app");
	scenario_mmap(&s, .start = kernel, .path = "[kernel.kallsyms]_text", .kernel = true);
	scenario_load(&s, .addr = 0x7fff00000000);
	scenario_load(&s, .ip = kernel, .addr = kernel + 8);
	scenario_load(&s, .ip = kernel, .addr = SCENARIO_HEAP);
	scanned_read(&read, &s);
	assert_string_equal(data_path(&read, 0), "unmapped");
	assert_string_equal(data_path(&read, 1), "[kernel.kallsyms]_text");
	assert_string_equal(data_path(&read, 2), "//anon");
}

static const struct mapping *newest_covering(const struct mapping *mappings, size_t count,
					     uint64_t addr, uint64_t time_ns)
{
	while (count--)
		if (mappings[count].time_ns <= time_ns && mappings[count].start <= addr &&
		    addr < mappings[count].end)
			return &mappings[count];
	return NULL;
}

static void check_random_space(size_t count, unsigned seed)
{
	struct timeline *timeline = timeline_new(&(struct features){ 0 });
	const struct backing backing = { .path = "//anon" };

	for (size_t i = 0; i < count; i++) {
		uint64_t start = rand_r(&seed) % 500;

		timeline_map(timeline, &(struct mapping){ start, start + rand_r(&seed) % 60,
							  .time_ns = i / 2 * 3, .backing = &backing,
							  .pid = 7 });
	}
	timeline_seal(timeline);
	uint32_t owner = timeline_task(timeline, 7, 0)->owner;
	const struct mapping *all = timeline_owner_mappings(timeline, owner, &count);

	for (int i = 0; i < 3000; i++) {
		uint64_t addr = rand_r(&seed) % 600, time_ns = rand_r(&seed) % (2 * count + 1);
		struct mapping_extent found =
			timeline_mapping_extent(timeline, owner, addr, time_ns);

		assert_ptr_equal(found.mapping, newest_covering(all, count, addr, time_ns));
		assert_ptr_equal(found.mapping,
				 newest_covering(all, count, found.first_addr, found.last_ns));
		assert_ptr_equal(found.mapping,
				 newest_covering(all, count, found.last_addr, found.first_ns));
	}
	timeline_free(timeline);
}

TEST(the_newest_mapping_wins_in_spaces_of_any_size)
{
	for (size_t count = 1; count < 700; count += 1 + count / 2)
		check_random_space(count, count);
}

TEST(a_hint_never_changes_which_switch_is_found)
{
	SCOPED(switches) switches = { 0 };
	const struct cpu_switch *hint = NULL;
	unsigned seed = 1;

	for (int i = 0; i < 300; i++)
		switches_add(&switches, (struct cpu_switch){ .time_ns = 10 + rand_r(&seed) % 900,
							     .cpu = i % 3,
							     .tid = i });
	switches_sort(&switches);
	for (int i = 0; i < 3000; i++) {
		int32_t cpu = rand_r(&seed) % 4;
		uint64_t time_ns = rand_r(&seed) % 1000;
		const struct cpu_switch *wanted = NULL;

		ARRAY_FOR_EACH(change, &switches.list)
			if (change->cpu == cpu && change->time_ns <= time_ns &&
			    (!wanted || change->time_ns >= wanted->time_ns))
				wanted = change;
		hint = switches_find(&switches, cpu, time_ns, hint);
		assert_ptr_equal(hint, wanted);
	}
}

TEST(the_clock_multiplies_wider_than_64_bits_and_follows_a_short_counter)
{
	struct trace_clock wide = { .shift = 20, .mult = 40 << 20, .zero = 5 };
	struct trace_clock narrow = { .wraps = true, .mult = 1, .cycles = 0x1f0, .mask = 0xff };

	assert_int_equal(trace_clock_ns(&wide, 1ULL << 50), (40ULL << 50) + 5);
	assert_int_equal(trace_clock_ns(&narrow, 0x10), 0x210);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_late_mmap_record_still_covers_the_sample),
		cmocka_unit_test(a_child_keeps_the_mappings_of_its_fork_until_it_execs),
		cmocka_unit_test(a_task_outlives_its_exit_until_its_tid_is_used_again),
		cmocka_unit_test(a_thread_without_records_lives_in_its_process),
		cmocka_unit_test(kernel_addresses_do_not_hide_behind_an_unmapped_user_one),
		cmocka_unit_test(the_newest_mapping_wins_in_spaces_of_any_size),
		cmocka_unit_test(a_hint_never_changes_which_switch_is_found),
		cmocka_unit_test(
			the_clock_multiplies_wider_than_64_bits_and_follows_a_short_counter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
