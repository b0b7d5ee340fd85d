// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "arch/arch.h"
#include "tests/support/scanned.h"
#include "util/analysis/findings/findings_source.h"

struct analysed {
	struct contention_options options;
	struct scanned read;
	struct symbols *symbols;
	struct contention contention;
	struct findings_source source;
	struct arena arena;
};

static void analysed_fini(struct analysed *analysed)
{
	arena_fini(&analysed->arena);
	findings_source_fini(&analysed->source);
	contention_fini(&analysed->contention);
	symbols_free(analysed->symbols);
	scanned_fini(&analysed->read);
}

static const struct findings *analyse(struct analysed *analysed, struct scenario *s)
{
	struct recording *recording = &analysed->read.recording;
	struct error err;

	scanned_read(&analysed->read, s);
	analysed->symbols =
		symbols_new(&recording->machine,
			    &(struct symbol_options){ .instruction_sets = arch_instruction_sets },
			    recording->notes);
	assert_true(contention_find(&analysed->contention, recording, analysed->symbols,
				    &analysed->options, &err));
	findings_source_init(&analysed->source, &analysed->contention);
	return &analysed->source.findings;
}

static struct line_detail detail_of(struct analysed *analysed, size_t line)
{
	struct line_detail detail;

	analysed->source.findings.queries->detail(&analysed->source, line, &analysed->arena,
						  &detail);
	return detail;
}

/* Thread n runs on CPU n, loads from another core's cache and writes back. */
static void update(struct scenario *s, int thread, uint64_t offset, uint32_t latency)
{
	scenario_load(s, .tid = SCENARIO_PID + thread, .cpu = thread,
		      .addr = SCENARIO_HEAP + offset, .from = FROM_PEER, .weight = latency);
	scenario_store(s, .tid = SCENARIO_PID + thread, .cpu = thread,
		       .addr = SCENARIO_HEAP + offset);
}

TEST(the_bytes_that_threads_use_decide_the_verdict)
{
	static const struct {
		uint64_t offsets[4];
		enum verdict verdict;
	} cases[] = {
		{ { 0, 8, 16, 24 }, VERDICT_FALSE_SHARING },
		{ { 0, 1, 2, 3 }, VERDICT_FALSE_SHARING },
		{ { 8, 8, 8, 8 }, VERDICT_TRUE_SHARING },
		{ { 0, 0, 32, 32 }, VERDICT_MIXED },
	};

	for (size_t i = 0; i < 3 * COUNT_OF(cases); i++) {
		static const enum scenario_source sources[] = { SCENARIO_PEBS, SCENARIO_SPE,
								SCENARIO_IBS };
		SCOPED(scenario) s = { .source = sources[i % 3] };
		SCOPED(analysed) analysed = { 0 };

		scenario_process(&s, .name = "app");
		for (int thread = 1; thread < 4; thread++)
			scenario_fork(&s, .tid = SCENARIO_PID + thread);
		for (int n = 0; n < 80; n++)
			update(&s, n % 4, cases[i / 3].offsets[n % 4], 100);
		const struct findings *findings = analyse(&analysed, &s);

		assert_int_equal(findings->line_count, 1);
		assert_int_equal(findings->lines->verdict, cases[i / 3].verdict);
		assert_int_equal(findings->lines->evidence, EVIDENCE_HARDWARE);
		assert_int_equal(findings->lines->samples, 160);
		assert_int_equal(findings->lines->thread_count, 4);
	}
}

TEST(snoops_of_one_thread_leave_the_partner_unclear)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(analysed) analysed = { 0 };

	scenario_load(&s, .addr = SCENARIO_HEAP, .from = FROM_PEER, .count = 20);
	assert_int_equal(analyse(&analysed, &s)->lines->verdict, VERDICT_UNCLEAR);
}

static const struct findings *analyse_threads(struct analysed *analysed, struct scenario *s)
{
	scenario_process(s, .name = "app");
	scenario_fork(s, .tid = SCENARIO_PID + 1);
	return analyse(analysed, s);
}

TEST(a_stray_snoop_is_no_finding_and_hides_no_stores)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(analysed) analysed = { 0 };

	for (int n = 0; n < 400; n++)
		scenario_store(&s, .tid = SCENARIO_PID + n % 2, .cpu = n % 2,
			       .addr = SCENARIO_HEAP + n % 2 * 8ULL);
	scenario_load(&s, .addr = SCENARIO_HEAP + 4096, .from = FROM_PEER);
	const struct findings *findings = analyse_threads(&analysed, &s);

	assert_int_equal(findings->finding_count, 1);
	assert_int_equal(findings->line_count, 2);
	assert_int_equal(findings->lines[0].verdict, VERDICT_FALSE_SHARING);
	assert_int_equal(findings->lines[0].evidence, EVIDENCE_INFERRED);
	assert_int_equal(findings->lines[1].finding, 0);
	assert_int_equal(findings->doubts, 0);
}

TEST(hitms_of_one_cpu_are_a_finding_except_where_its_own_cache_gives_them)
{
	for (int amd = 0; amd < 2; amd++) {
		SCOPED(scenario) s = { .source = amd ? SCENARIO_IBS : SCENARIO_PEBS };
		SCOPED(analysed) analysed = { 0 };

		for (int n = 0; n < 50; n++)
			update(&s, 0, 0, 100);
		assert_int_equal(analyse_threads(&analysed, &s)->finding_count, !amd);
	}
}

TEST(peer_snoops_of_readers_are_no_finding_if_stores_were_sampled)
{
	for (int stores = 0; stores < 2; stores++) {
		SCOPED(scenario) s = { .source = SCENARIO_SPE };
		SCOPED(analysed) analysed = { 0 };

		for (int n = 0; n < 400; n++)
			scenario_load(&s, .tid = SCENARIO_PID + n % 2, .cpu = n % 2,
				      .from = FROM_PEER, .addr = SCENARIO_HEAP + n % 2 * 8ULL);
		if (stores)
			scenario_store(&s, .addr = SCENARIO_HEAP + 4096);
		const struct findings *findings = analyse_threads(&analysed, &s);

		assert_int_equal(findings->finding_count, !stores);
		assert_int_equal(findings->doubts, stores ? 0 : DOUBT_CANNOT_INFER);
	}
}

TEST(snoops_without_close_pairs_go_by_who_used_which_bytes_and_say_so)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(analysed) analysed = { 0 };

	for (int n = 0; n < 12; n++) {
		update(&s, n % 2, n % 2 * 8ULL, 100);
		scenario_load(&s, .addr = SCENARIO_HEAP + 4096, .count = 1000);
	}
	const struct line_summary *line = analyse_threads(&analysed, &s)->lines;

	assert_int_equal(line->verdict, VERDICT_FALSE_SHARING);
	assert_true(line->is_untimed);
}

TEST(a_line_whose_partner_was_not_sampled_is_like_the_others_of_its_kind)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(analysed) analysed = { 0 };

	for (int n = 0; n < 200; n++)
		update(&s, n % 2, n % 2 * 8ULL, 100);
	for (int n = 0; n < 6; n++)
		update(&s, 0, 64, 100);
	const struct findings *findings = analyse_threads(&analysed, &s);

	assert_int_equal(findings->finding_count, 1);
	assert_int_equal(findings->lines[1].verdict, VERDICT_FALSE_SHARING);
}

TEST(lines_of_one_cause_are_one_finding_and_other_sharing_is_another)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(analysed) analysed = { 0 };

	for (int n = 0; n < 4000; n++)
		update(&s, n % 2, n / 100 % 4 * 64ULL + n % 2 * 8ULL, 100);
	for (int n = 0; n < 2000; n++)
		update(&s, n % 2, 4096, 100);
	const struct findings *findings = analyse_threads(&analysed, &s);

	assert_int_equal(findings->finding_count, 2);
	assert_int_equal(findings->list[0].line_count, 4);
	assert_int_equal(findings->list[0].total->samples, 8000);
	assert_int_equal(findings->list[0].total->verdict, VERDICT_FALSE_SHARING);
	assert_int_equal(findings->list[1].total->verdict, VERDICT_TRUE_SHARING);
	assert_string_not_equal(findings->list[0].key, findings->list[1].key);
	/* Lines keep their own order. */
	assert_int_equal(findings->lines[0].finding, 2);
}

/* So many that only a part is marked in the filter, and only some slices of time are kept. */
TEST(a_large_recording_gets_the_same_verdicts)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED(analysed) analysed = { 0 };

	scenario_process(&s, .name = "app");
	scenario_fork(&s, .tid = SCENARIO_PID + 1);
	for (uint64_t n = 0; n < 2400000; n++) {
		uint64_t cpu = n % 2, offset = n / 2 % 50 ? 4096 + 64 * n : 8 * cpu;

		scenario_store(&s, .tid = SCENARIO_PID + cpu, .cpu = cpu,
			       .addr = SCENARIO_HEAP + offset);
	}
	const struct findings *findings = analyse(&analysed, &s);

	assert_int_equal(findings->line_count, 1);
	assert_int_equal(findings->lines->verdict, VERDICT_FALSE_SHARING);
	assert_int_equal(findings->lines->samples, 48000);
}

TEST(private_memory_is_split_by_process_and_shared_memory_is_not)
{
	for (int shared = 0; shared < 2; shared++) {
		SCOPED(scenario) s = { 0 };
		SCOPED(analysed) analysed = { 0 };
		const uint64_t starts[] = { 0x10000, shared ? 0x57000 : 0x10000 };

		for (int i = 0; i < 2; i++) {
			scenario_process(&s, .pid = 10 + i, .name = "app");
			scenario_mmap(&s, .pid = 10 + i, .start = starts[i], .path = "/table",
				      .shared = shared);
		}
		/* Only one process sees snoops; the other's stores must still reach the line. */
		for (int n = 0; n < 10; n++) {
			scenario_load(&s, .pid = 10, .addr = starts[0] + 64, .from = FROM_PEER);
			scenario_store(&s, .pid = 11, .cpu = 1, .addr = starts[1] + 72);
		}
		const struct findings *findings = analyse(&analysed, &s);

		assert_int_equal(findings->line_count, 1);
		assert_int_equal(findings->lines->address, starts[0] + 64);
		assert_int_equal(findings->lines->samples, shared ? 20 : 10);
		assert_int_equal(findings->lines->verdict,
				 shared ? VERDICT_FALSE_SHARING : VERDICT_UNCLEAR);
	}
}

TEST(the_line_size_comes_from_the_file_and_may_be_doubled)
{
	static const struct {
		uint32_t line_size;
		bool doubled;
		size_t lines;
	} cases[] = { { 64, false, 2 }, { 64, true, 1 }, { 128, false, 1 } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(scenario) s = { .line_size = cases[i].line_size };
		SCOPED(analysed) analysed = { .options.double_lines = cases[i].doubled };

		scenario_process(&s, .name = "app");
		for (int n = 0; n < 10; n++)
			update(&s, n % 2, n % 2 * 64, 100);
		assert_int_equal(analyse(&analysed, &s)->line_count, cases[i].lines);
		assert_int_equal(detail_of(&analysed, 0).neighbour != NULL, cases[i].lines == 2);
	}
}

TEST(cycles_rank_by_latency_times_period)
{
	for (int by_cycles = 0; by_cycles < 2; by_cycles++) {
		SCOPED(scenario) s = { 0 };
		SCOPED(analysed) analysed = { .options.ranking = by_cycles ? RANK_BY_CYCLES :
									     RANK_BY_EVIDENCE };

		scenario_load(&s, .addr = SCENARIO_HEAP, .from = FROM_PEER, .weight = 100,
			      .period = 10, .count = 9);
		scenario_load(&s, .addr = SCENARIO_HEAP, .from = FROM_DRAM, .weight = 900,
			      .period = 900);
		scenario_load(&s, .addr = SCENARIO_HEAP + 256, .from = FROM_PEER, .weight = 100,
			      .period = 50, .count = 2);
		const struct line_summary *first = analyse(&analysed, &s)->lines;

		assert_int_equal(first->address, SCENARIO_HEAP + (by_cycles ? 256 : 0));
		assert_int_equal(first->cycles, by_cycles ? 10000 : 9000);
	}
}

TEST(an_unknown_size_ends_before_the_next_offset)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(analysed) analysed = { 0 };

	scenario_process(&s, .name = "app");
	update(&s, 0, 4, 1);
	update(&s, 1, 6, 1);
	update(&s, 2, 60, 1);
	analyse(&analysed, &s);
	struct line_detail detail = detail_of(&analysed, 0);

	assert_int_equal(detail.access_count, 3);
	assert_int_equal(detail.accesses[0].size_origin, SIZE_ASSUMED);
	assert_int_equal(detail.accesses[0].size, 2);
	assert_int_equal(detail.accesses[1].size, 8);
	assert_int_equal(detail.accesses[2].size, 4);
}

TEST(latency_history_and_matrix_account_for_every_sample)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(analysed) analysed = { 0 };

	scenario_process(&s, .name = "app");
	scenario_load(&s, .addr = SCENARIO_HEAP + 4096, .count = 200);
	for (int n = 1; n <= 100; n++)
		update(&s, n % 4 ? 0 : 1, n % 4 ? 0 : 8, n);
	const struct findings_queries *queries = analyse(&analysed, &s)->queries;
	struct latency_summary latency = queries->latency(&analysed.source, 0);
	struct contention_matrix matrix =
		queries->matrix(&analysed.source, AXIS_THREAD, &analysed.arena);
	const struct contention_history *history =
		queries->history(&analysed.source, &analysed.arena);
	uint64_t all = 0, late = 0;

	assert_memory_equal(&latency, (&(struct latency_summary){ 100, 50, 90, 99, 100 }),
			    sizeof(latency));
	assert_int_equal(matrix.ids.count, 2);
	assert_memory_equal(matrix.cells, ((double[]){ 0, 75, 25, 0 }), 4 * sizeof(double));
	for (size_t slot = 0; slot < HISTORY_SLOTS; slot++) {
		all += history->all[slot];
		late += slot >= HISTORY_SLOTS / 2 ? history->contended[slot] : 0;
	}
	assert_int_equal(all, 400);
	assert_int_equal(late, 200);
}

TEST(snoops_of_the_heap_tracker_are_no_finding_and_the_report_says_so)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(analysed) analysed = { 0 };

	scenario_process(&s);
	scenario_mmap(&s, .start = 0x9000, .path = "/lib/" HEAP_TRACKER_FILE_NAME,
		      .executable = true);
	scenario_load(&s, .ip = 0x9000, .addr = SCENARIO_HEAP, .from = FROM_PEER, .count = 20);
	scenario_store(&s, .addr = SCENARIO_HEAP + 4096, .count = 20);
	const struct findings *findings = analyse(&analysed, &s);

	assert_int_equal(findings->line_count, 0);
	assert_contains(findings->why_empty, "heap tracker");
}

TEST(each_line_has_its_own_latencies)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(analysed) analysed = { 0 };
	static const struct latency_summary expected[] = { { 10, 7, 7, 5000, 5000 },
							   { 0 },
							   { 2, 30, 40, 40, 40 } };

	scenario_load(&s, .addr = SCENARIO_HEAP, .from = FROM_PEER, .weight = 5000);
	scenario_load(&s, .addr = SCENARIO_HEAP, .from = FROM_PEER, .weight = 7, .count = 9);
	scenario_load(&s, .addr = SCENARIO_HEAP + 256, .from = FROM_PEER, .count = 5);
	scenario_load(&s, .addr = SCENARIO_HEAP + 512, .from = FROM_PEER, .weight = 40);
	scenario_load(&s, .addr = SCENARIO_HEAP + 512, .from = FROM_PEER, .weight = 30);
	const struct findings *findings = analyse(&analysed, &s);

	assert_int_equal(findings->line_count, COUNT_OF(expected));
	for (size_t line = 0; line < COUNT_OF(expected); line++) {
		struct latency_summary latency =
			findings->queries->latency(findings->context, line);

		assert_memory_equal(&latency, &expected[line], sizeof(latency));
	}
}

TEST(a_node_can_contend_with_itself)
{
	SCOPED(scenario) s = { .nodes = "0:0-1 8:2-3" };
	SCOPED(analysed) analysed = { 0 };

	scenario_process(&s);
	for (int n = 0; n < 30; n++)
		update(&s, n % 3, n % 3 * 8, 100);
	const struct findings *findings = analyse(&analysed, &s);
	struct contention_matrix matrix =
		findings->queries->matrix(findings->context, AXIS_NODE, &analysed.arena);

	assert_int_equal(matrix.ids.count, 2);
	assert_memory_equal(matrix.ids.ids, ((int32_t[]){ 0, 8 }), 2 * sizeof(int32_t));
	assert_memory_equal(matrix.cells, ((double[]){ 10, 10, 10, 0 }), 4 * sizeof(double));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_bytes_that_threads_use_decide_the_verdict),
		cmocka_unit_test(snoops_of_one_thread_leave_the_partner_unclear),
		cmocka_unit_test(a_stray_snoop_is_no_finding_and_hides_no_stores),
		cmocka_unit_test(
			hitms_of_one_cpu_are_a_finding_except_where_its_own_cache_gives_them),
		cmocka_unit_test(peer_snoops_of_readers_are_no_finding_if_stores_were_sampled),
		cmocka_unit_test(snoops_without_close_pairs_go_by_who_used_which_bytes_and_say_so),
		cmocka_unit_test(
			a_line_whose_partner_was_not_sampled_is_like_the_others_of_its_kind),
		cmocka_unit_test(lines_of_one_cause_are_one_finding_and_other_sharing_is_another),
		cmocka_unit_test(a_large_recording_gets_the_same_verdicts),
		cmocka_unit_test(private_memory_is_split_by_process_and_shared_memory_is_not),
		cmocka_unit_test(the_line_size_comes_from_the_file_and_may_be_doubled),
		cmocka_unit_test(cycles_rank_by_latency_times_period),
		cmocka_unit_test(an_unknown_size_ends_before_the_next_offset),
		cmocka_unit_test(latency_history_and_matrix_account_for_every_sample),
		cmocka_unit_test(snoops_of_the_heap_tracker_are_no_finding_and_the_report_says_so),
		cmocka_unit_test(each_line_has_its_own_latencies),
		cmocka_unit_test(a_node_can_contend_with_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
