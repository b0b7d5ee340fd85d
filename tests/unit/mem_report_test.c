// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/mem_columns.h"
#include "tests/support/scanned.h"
#include "tests/support/unit.h"
#include "ui/format/cell.h"
#include "util/analysis/mem/report.h"

#define HEAP(offset) (SCENARIO_HEAP + (offset))
#define LOAD_FROM(level) \
	(PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | (uint64_t)(level) << PERF_MEM_LVLNUM_SHIFT)

struct built {
	struct scanned opened;
	struct mem_names names;
	struct mem_columns columns;
	struct mem_report report;
};

static void built_fini(struct built *built)
{
	mem_report_fini(&built->report);
	mem_columns_fini(&built->columns);
	mem_names_fini(&built->names);
	if (built->names.symbols)
		symbols_free(built->names.symbols);
	scanned_fini(&built->opened);
}

static void build(struct built *built, struct scenario *s, struct mem_options options,
		  struct mem_request request)
{
	struct error err;

	scanned_read(&built->opened, s);
	built->names.recording = &built->opened.recording;
	built->names.symbols = symbols_new(&built->opened.recording.machine,
					   &(struct symbol_options){ 0 }, &built->opened.notes);
	assert_true(
		mem_columns_choose(&built->columns, &options, built->names.recording, false, &err));
	request.names = &built->names;
	request.layout = &built->columns.layout;
	request.most_rows = SIZE_MAX;
	assert_true(mem_report_build(&built->report, &request, NULL, &err));
}

/* Cells are joined by spaces, rows by "; " and events by " | ". */
static const char *describe(struct buffer *text, const struct mem_view *view)
{
	SCOPED(arena) arena = { 0 };

	for (size_t i = 0; i < view->section_count; i++) {
		const struct table *table = &view->sections[i].table;

		buffer_add_text(text, i ? " | " : "");
		for (size_t row = 0; row < table->row_count; row++)
			for (size_t column = 0; column < table->column_count; column++)
				buffer_printf(text, "%s%s",
					      column ? " " :
					      row    ? "; " :
						       "",
					      cell_format(table->cell(table, row, column, &arena),
							  &arena));
	}
	return buffer_text(text);
}

static void expect_rows(struct scenario *s, const char *fields, const char *sort, const char *rows)
{
	SCOPED(built) built = { 0 };
	SCOPED(buffer) text = { 0 };

	build(&built, s, (struct mem_options){ sort, fields }, (struct mem_request){ 0 });
	assert_string_equal(describe(&text, &built.report.view), rows);
}

TEST(overhead_is_weight_and_each_event_has_its_table)
{
	SCOPED(scenario) s = { 0 };

	scenario_load(&s, .from = FROM_L1, .weight = 5, .count = 4, .period = 9999);
	scenario_load(&s, .from = FROM_L2, .weight = 60);
	scenario_store(&s, .count = 2);
	expect_rows(&s, NULL, "mem", "75.00% 1 L2 hit; 25.00% 4 L1 hit | 100.00% 2 L1 hit");
	expect_rows(&s, "sample,weight1", "mem", "4 5.0 L1 hit; 1 60.0 L2 hit | 2 0.0 L1 hit");
	expect_rows(&s, "overhead", "local_weight,weight",
		    "75.00% 60 60; 25.00% 5 20 | 100.00% 0 0");
}

TEST(rows_are_grouped_by_what_is_printed)
{
	SCOPED(scenario) s = { 0 };

	scenario_load(&s, .data_src = LOAD_FROM(PERF_MEM_LVLNUM_CXL) | PERF_MEM_S(SNOOPX, FWD));
	scenario_load(&s, .data_src = LOAD_FROM(PERF_MEM_LVLNUM_PMEM) | PERF_MEM_S(SNOOPX, PEER));
	scenario_load(&s, .data_src = LOAD_FROM(PERF_MEM_LVLNUM_PMEM) | PERF_MEM_S(LVL, L3));
	expect_rows(&s, "sample", "mem", "2 PMEM hit; 1 CXL hit");
	expect_rows(&s, "sample", "snoop", "1 Fwd; 1 N/A; 1 Peer");
}

TEST(breakdowns_split_a_rows_weight)
{
	SCOPED(scenario) s = { .source = SCENARIO_IBS };

	scenario_load(&s, .data_src = LOAD_FROM(1) | PERF_MEM_S(TLB, HIT) | PERF_MEM_S(TLB, L2),
		      .weight = 10);
	scenario_load(&s,
		      .data_src = LOAD_FROM(9) | PERF_MEM_S(TLB, MISS) | PERF_MEM_S(SNOOP, HITM),
		      .weight = 30);
	scenario_store(&s, .data_src = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, LFB), .weight = 60);
	expect_rows(&s, "op", NULL, "40.00% 60.00% 0.00% 0.00% 0.00% 0.00%");
	expect_rows(&s, "cache", NULL, "10.00% 0.00% 0.00% 0.00% 60.00% 0.00% 30.00%");
	expect_rows(&s, "mem", NULL, "0.00% 0.00% 0.00% 30.00% 0.00% 0.00% 70.00%");
	expect_rows(&s, "snoop", NULL, "0.00% 30.00% 0.00% 70.00%");
	expect_rows(&s, "dtlb", NULL, "0.00% 10.00% 0.00% 30.00% 60.00%");
}

TEST(percentiles_are_exact_and_leave_out_samples_without_a_latency)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(built) built = { 0 };

	for (uint32_t weight = 1; weight <= 100; weight++)
		scenario_load(&s, .weight = weight * 100, .cpu = 1);
	scenario_load(&s, .cpu = 1, .count = 50);
	scenario_load(&s, .cpu = 2);
	expect_rows(&s, "p50,p90,p99,max_lat,sample,cpu", NULL,
		    "5000 9000 9900 10000 150 1; - - - - 1 2");
	build(&built, &s, (struct mem_options){ 0 }, (struct mem_request){ 0 });
	const struct mem_section *section = built.report.view.sections;

	assert_memory_equal(&section->latency,
			    (&(struct latency_summary){ 100, 5000, 9000, 9900, 10000 }),
			    sizeof(section->latency));
	assert_int_equal(section->histogram[6], 1);
	assert_int_equal(section->histogram[13], 19);
}

TEST(spe_keeps_its_issue_and_translation_latency)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };

	scenario_load(&s, .addr = HEAP(0), .weight = 50, .weight2 = 7, .weight3 = 2);
	scenario_load(&s, .addr = HEAP(0), .weight = 40, .weight2 = 8, .weight3 = 30);
	expect_rows(&s, "issue_lat,translation_lat", NULL, "7.5 16.0");
	expect_rows(&s, "overhead", "local_ins_lat,local_p_stage_cyc", "55.56% 7 2; 44.44% 8 30");
}

TEST(spe_without_a_clock_is_still_counted)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE, .spe.no_time_conv = true };

	scenario_load(&s, .addr = HEAP(0), .count = 3);
	expect_rows(&s, "sample", "access", "3 LOAD");
}

TEST(the_physical_address_decides_whether_ram_is_local)
{
	SCOPED(scenario) s = { .more_fields = PERF_SAMPLE_PHYS_ADDR };
	/* Blocks of 4096 bytes: node 0 has the second, node 1 the third. */
	const uint64_t topology[] = { 1, 4096, 2, 0, 64, 64, 1 << 1, 1, 64, 64, 1 << 2 };

	writer_set_feature(scenario_writer(&s), FEATURE_MEMORY_TOPOLOGY,
			   &(struct buffer){ (uint8_t *)topology, sizeof(topology) });
	scenario_load(&s, .addr = HEAP(0), .phys_addr = 0x1000, .from = FROM_DRAM);
	scenario_load(&s, .addr = HEAP(0), .phys_addr = 0x2000, .from = FROM_DRAM, .count = 2);
	scenario_load(&s, .addr = HEAP(0), .phys_addr = 0x2000, .from = FROM_L1);
	expect_rows(&s, "remote,local", "data_node", "2 1 1; 0 1 0");
}

TEST(evidence_is_never_counted)
{
	SCOPED(scenario) s = { .source = SCENARIO_SOFT };

	scenario_store(&s, .addr = HEAP(0), .count = 3);
	scenario_store(&s, .addr = HEAP(0), .role = ROLE_NEARBY);
	scenario_load(&s, .addr = HEAP(0), .role = ROLE_WATCHPOINT);
	expect_rows(&s, NULL, "access", "100.00% 3 STORE");
}

TEST(keys_before_a_measure_lead_the_order)
{
	SCOPED(scenario) s = { 0 };

	scenario_load(&s, .time_ns = 250000000, .cpu = 1, .count = 5);
	scenario_load(&s, .time_ns = 110000000, .cpu = 1);
	scenario_load(&s, .time_ns = 190000000, .cpu = 2, .count = 2);
	expect_rows(&s, "sample", "time,sample,cpu", "2 0.100000 2; 1 0.100000 1; 5 0.200000 1");
}

TEST(a_software_sample_from_a_window_stands_for_several)
{
	SCOPED(scenario) s = { .source = SCENARIO_SOFT };

	scenario_process(&s);
	scenario_load(&s, .addr = HEAP(8), .cpu = 1, .count = 3);
	scenario_load(&s, .addr = HEAP(8), .cpu = 2, .period = UINT64_C(5) * 250000);
	expect_rows(&s, "overhead,sample", "cpu", "62.50% 1 2; 37.50% 3 1");
}

TEST(private_lines_of_two_processes_are_two_rows)
{
	SCOPED(scenario) s = { 0 };

	scenario_process(&s);
	scenario_process(&s, .pid = 200);
	scenario_load(&s, .addr = HEAP(8));
	scenario_load(&s, .addr = HEAP(56));
	scenario_load(&s, .addr = HEAP(8), .pid = 200);
	expect_rows(&s, "sample", "dcacheline", "2 0x7f0000000000; 1 0x7f0000000000");
}

TEST(numa_counts_by_object_and_takes_node_numbers_from_the_file)
{
	SCOPED(scenario) s = { .nodes = "0:0-1 8:2-3" };

	scenario_process(&s);
	scenario_mmap(&s, .start = 0x1000, .path = "/ring", .shared = true);
	scenario_load(&s, .addr = HEAP(0), .from = FROM_DRAM, .count = 5);
	scenario_load(&s, .addr = 0x1000, .from = FROM_REMOTE_PEER, .cpu = 2, .count = 2);
	scenario_load(&s, .addr = 0x1000, .from = FROM_PEER, .cpu = 3);
	scenario_load(&s, .addr = 0x1000, .from = FROM_UNKNOWN, .cpu = 3);
	expect_rows(&s, "remote,local,numa", "object,node",
		    "2 1 25.00% 0.00% 50.00% 0.00% 25.00% ring 8; "
		    "0 5 0.00% 100.00% 0.00% 0.00% 0.00% anon 0");
}

static void expect_view(const struct mem_view *view, const char *path, const char *rows)
{
	SCOPED(buffer) text = { 0 };

	assert_non_null(view);
	assert_string_equal(view->zoom_path, path);
	assert_string_equal(describe(&text, view), rows);
}

TEST(zoom_follows_a_rows_heaviest_part_and_keeps_the_base)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(built) built = { 0 };
	struct error err;

	scenario_process(&s);
	scenario_fork(&s, .tid = 101);
	scenario_load(&s, .from = FROM_L1, .weight = 50);
	scenario_load(&s, .from = FROM_L2, .weight = 5, .count = 2);
	scenario_load(&s, .from = FROM_L2, .weight = 30, .tid = 101);
	scenario_load(&s, .from = FROM_L1, .weight = 10, .tid = 101);
	build(&built, &s, (struct mem_options){ "mem" }, (struct mem_request){ .absolute = true });
	struct mem_view *top = &built.report.view,
			*thread = top->zoom(top, 0, 1, ZOOM_THREAD, &err);

	expect_view(thread, "thread 101:app", "30.00% 1 L2 hit; 10.00% 1 L1 hit");
	struct mem_view *level = thread->zoom(thread, 0, 1, ZOOM_LEVEL, &err);

	expect_view(level, "thread 101:app > level L1 hit", "10.00% 1 L1 hit");
	level->release(level);
	thread->release(thread);
}

TEST(small_tables_and_the_disk_change_nothing)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(built) roomy = { 0 };
	SCOPED(built) tight = { 0 };
	SCOPED(buffer) expected = { 0 };
	SCOPED(buffer) text = { 0 };
	struct mem_options options = { "symbol_daddr,mem", "overhead,p50,cache" };

	for (uint64_t i = 0; i < 5000; i++)
		scenario_load(&s, .addr = HEAP(hash_mix(i, 1) % 700), .from = i % 3,
			      .weight = i % 9);
	build(&roomy, &s, options, (struct mem_request){ 0 });
	build(&tight, &s, options, (struct mem_request){ .limits = { 64, 4096 } });
	assert_true(tight.report.spill.fd >= 0 && roomy.report.spill.fd < 0);
	assert_string_equal(describe(&text, &tight.report.view),
			    describe(&expected, &roomy.report.view));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overhead_is_weight_and_each_event_has_its_table),
		cmocka_unit_test(rows_are_grouped_by_what_is_printed),
		cmocka_unit_test(breakdowns_split_a_rows_weight),
		cmocka_unit_test(percentiles_are_exact_and_leave_out_samples_without_a_latency),
		cmocka_unit_test(spe_keeps_its_issue_and_translation_latency),
		cmocka_unit_test(spe_without_a_clock_is_still_counted),
		cmocka_unit_test(the_physical_address_decides_whether_ram_is_local),
		cmocka_unit_test(evidence_is_never_counted),
		cmocka_unit_test(keys_before_a_measure_lead_the_order),
		cmocka_unit_test(a_software_sample_from_a_window_stands_for_several),
		cmocka_unit_test(private_lines_of_two_processes_are_two_rows),
		cmocka_unit_test(numa_counts_by_object_and_takes_node_numbers_from_the_file),
		cmocka_unit_test(zoom_follows_a_rows_heaviest_part_and_keeps_the_base),
		cmocka_unit_test(small_tables_and_the_disk_change_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
