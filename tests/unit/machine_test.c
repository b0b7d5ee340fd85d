// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "tests/support/scanned.h"
#include "util/machine/backings.h"
#include "util/machine/cgroup_paths.h"
#include "util/perfdata/extensions/overhead.h"
#include "util/perfdata/extensions/soft_summary.h"

static void add_cgroup(struct scenario *s, uint64_t id, const char *path)
{
	SCOPED(buffer) body = { 0 };

	buffer_add_u64(&body, id);
	buffer_add(&body, path, strlen(path) + 1);
	scenario_record(s, .type = PERF_RECORD_CGROUP, .body = body.bytes, .size = body.size);
}

TEST(cgroups_are_named_wherever_their_records_lie)
{
	SCOPED(scenario) s = { .zstd_level = 1 };
	SCOPED(scanned) read = { 0 };
	SCOPED(cgroup_paths) paths = { 0 };
	struct error err;

	add_cgroup(&s, 1, "/");
	scenario_load(&s, .count = 9000);
	add_cgroup(&s, 1ULL << 40, "/system.slice/app.service");
	scanned_read(&read, &s);
	assert_true(cgroup_paths_load(&paths, &read.recording.file, &read.recording.index, &err));
	assert_string_equal(cgroup_paths_find(&paths, 1), "/");
	assert_string_equal(cgroup_paths_find(&paths, 1ULL << 40), "/system.slice/app.service");
	assert_null(cgroup_paths_find(&paths, 2));
}

TEST(a_cgroup_path_without_an_end_is_left_out)
{
	const struct {
		uint64_t id;
		char path[8];
	} endless = { 7, { '/', 'n', 'o', '-', 'e', 'n', 'd', '!' } };
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };
	SCOPED(cgroup_paths) paths = { 0 };
	struct error err;

	scenario_record(&s, .type = PERF_RECORD_CGROUP, .body = &endless, .size = sizeof(endless));
	scanned_read(&read, &s);
	assert_true(cgroup_paths_load(&paths, &read.recording.file, &read.recording.index, &err));
	assert_null(cgroup_paths_find(&paths, 7));
}

static void lose_samples(struct scenario *s, uint64_t count, uint16_t misc)
{
	scenario_record(s, .type = PERF_RECORD_LOST_SAMPLES, .misc = misc, .body = &count,
			.size = sizeof(count));
}

TEST(samples_that_a_filter_of_perf_dropped_are_not_lost)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };

	lose_samples(&s, 3, 0);
	lose_samples(&s, 5000, 1 << 15);
	scanned_read(&read, &s);
	assert_int_equal(read.recording.machine.loss.lost_samples, 3);
	assert_true(scanned_warns(&read, "3 records were lost"));
}

static void expect_loss_despite_overhead(uint32_t version, const char *complaint)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };

	lose_samples(&s, 3, 0);
	writer_set_extension(scenario_writer(&s), EXTENSION_OVERHEAD, version,
			     &(struct buffer){ 0 });
	scanned_read(&read, &s);
	assert_true(scanned_warns(&read, complaint));
	assert_true(scanned_warns(&read, "3 records were lost"));
}

TEST(loss_is_told_even_if_the_account_of_the_recorder_is_unreadable)
{
	expect_loss_despite_overhead(OVERHEAD_VERSION, "cut short");
	expect_loss_despite_overhead(OVERHEAD_VERSION + 1, "newer memprof");
}

TEST(gaps_in_the_trace_of_a_thread_name_no_cpu)
{
	SCOPED(overhead) overhead = { 0 };
	SCOPED(notes) notes = { 0 };

	ARRAY_PUSH(&overhead.aux,
		   (struct aux_usage){ .cpu = -1, .truncations = 2, .collisions = 3 });
	overhead_describe(&overhead, &notes);
	assert_int_equal(notes.list.count, 3);
	assert_contains(notes.list.items[1].text, "filled up (2): ");
	assert_contains(notes.list.items[2].text, "3 stretches of the trace, which");
}

TEST(a_cut_summary_of_the_software_sampler_is_named)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };
	struct soft_summary summary;

	writer_set_extension(scenario_writer(&s), EXTENSION_SOFT_SAMPLER, 1, &(struct buffer){ 0 });
	scanned_read(&read, &s);
	assert_false(soft_summary_read(&read.recording.file, &summary, &read.notes));
	assert_true(scanned_warns(&read, "software sampler's counts"));
}

TEST(a_damaged_record_of_a_task_is_counted)
{
	const uint32_t half_a_fork[] = { 200, SCENARIO_PID };
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };

	scenario_record(&s, .type = PERF_RECORD_FORK, .body = half_a_fork,
			.size = sizeof(half_a_fork));
	scanned_read(&read, &s);
	assert_true(scanned_warns(&read, "1 records about tasks and mappings are damaged"));
	assert_null(timeline_task(read.recording.machine.timeline, 200, TIME_UNKNOWN));
}

TEST(only_the_kernel_image_gives_the_kernel_its_build_id)
{
	struct named_build_id listed[] = {
		{ "/boot/vmlinux-6.1", { 1, { 0xaa } }, .kernel = true },
		{ "/src/vmlinux-next/fs/xfs.ko", { 1, { 0xbb } }, .kernel = true },
	};
	SCOPED(backings) backings = { 0 };

	backings_learn_build_ids(&backings, &(struct features){ .build_ids = { listed, 2 } });
	struct backing image = { .kind = BACKING_KERNEL, .path = "[kernel.kallsyms]_text" };
	struct backing module = { .kind = BACKING_KERNEL, .path = listed[1].path };

	assert_int_equal(backings_intern(&backings, &image)->build_id.bytes[0], 0xaa);
	assert_int_equal(backings_intern(&backings, &module)->build_id.bytes[0], 0xbb);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cgroups_are_named_wherever_their_records_lie),
		cmocka_unit_test(a_cgroup_path_without_an_end_is_left_out),
		cmocka_unit_test(samples_that_a_filter_of_perf_dropped_are_not_lost),
		cmocka_unit_test(loss_is_told_even_if_the_account_of_the_recorder_is_unreadable),
		cmocka_unit_test(gaps_in_the_trace_of_a_thread_name_no_cpu),
		cmocka_unit_test(a_cut_summary_of_the_software_sampler_is_named),
		cmocka_unit_test(a_damaged_record_of_a_task_is_counted),
		cmocka_unit_test(only_the_kernel_image_gives_the_kernel_its_build_id),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
