// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "arch/arm64/spe_stream.h"
#include "tests/support/scanned.h"
#include "tests/support/spe_encoder.h"

enum {
	L1_HIT_EVENTS = 0x16
};

static void put_load(struct buffer *trace, uint64_t addr, uint64_t ticks)
{
	spe_put_record(trace, .ip = SCENARIO_CODE, .addr = addr, .events = L1_HIT_EVENTS,
		       .has_source = true, .ticks = ticks);
}

static void read_trace(struct scanned *read, struct scenario *s, const struct buffer *trace)
{
	scenario_process(s, .name = "app");
	scenario_aux(s, .bytes = trace->bytes, .size = trace->size, .tid = SCENARIO_PID);
	scanned_read(read, s);
}

TEST(every_packet_form_is_read)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED(scanned) read = { 0 };
	SCOPED(buffer) trace = { 0 };

	spe_put_padding(&trace, 3);
	spe_put_address(&trace, SPE_PUT_EXTENDED, spe_code_payload(0xffff800012345678));
	spe_put_alignment(&trace, 16);
	spe_put_context(&trace, 1, SCENARIO_PID);
	spe_put_operation(&trace, 1, 0);
	spe_put_events(&trace, L1_HIT_EVENTS, 8);
	spe_put_counter(&trace, SPE_PUT_EXTENDED, 300);
	spe_put_counter(&trace, 1, 20);
	spe_put_counter(&trace, 2, 7);
	spe_put_counter(&trace, 24, 999);
	spe_put_padding(&trace, 200);
	spe_put_address(&trace, 2, 0x2aULL << 56 | SCENARIO_HEAP);
	spe_put_address(&trace, 3, 0xc5ULL << 56 | 0x80001000);
	spe_put_address(&trace, 10, 0x1234);
	spe_put_source(&trace, 0x70009, 4);
	spe_put_timestamp(&trace, 5000);
	read_trace(&read, &s, &trace);
	const struct mem_sample *sample = read.samples.items;

	assert_int_equal(read.samples.count, 1);
	assert_int_equal(sample->ip, 0xffff800012345678);
	assert_int_equal(sample->misc & PERF_RECORD_MISC_CPUMODE_MASK, PERF_RECORD_MISC_KERNEL);
	assert_int_equal(sample->addr, SCENARIO_HEAP);
	assert_int_equal(sample->phys_addr, 0x80001000);
	assert_int_equal(sample->weight, 300);
	assert_int_equal(sample->weight2, 20);
	assert_int_equal(sample->weight3, 7);
	assert_int_equal(sample->time_ns, 5000);
	assert_int_equal(sample->pid, SCENARIO_PID);
	assert_int_equal(sample->data_src, 0x8488000442);
	assert_int_equal(read.notes.list.count, 0);
}

static void put_random_record(struct buffer *trace, unsigned *seed)
{
	unsigned shape = rand_r(seed);

	spe_put_record(trace, .kind = shape % 4, .ip = rand_r(seed) + 1,
		       .addr = shape & 4 ? rand_r(seed) : 0,
		       .context = shape & 8 ? rand_r(seed) : 0, .events = rand_r(seed) % 0x400,
		       .latency = rand_r(seed), .has_source = shape & 16,
		       .source = rand_r(seed) % 16, .ticks = shape & 32 ? rand_r(seed) : 0,
		       .size = shape & 64 ? 64 << (shape >> 7 & 1) : 0);
}

TEST(a_layout_matches_only_records_that_a_walk_would_read_the_same)
{
	struct spe_layout known, walked;
	unsigned seed = 1, matches = 0;

	for (int i = 0; i < 40000; i++) {
		SCOPED(buffer) trace = { 0 };

		put_random_record(&trace, &seed);
		if (i % 500 == 0)
			assert_int_equal(spe_layout_learn(&known, trace.bytes, trace.size, 0),
					 SPE_OK);
		trace.bytes[rand_r(&seed) % trace.size] ^= i % 2 ? rand_r(&seed) : 0;
		size_t size = trace.size;

		buffer_add_zeros(&trace, SPE_PATTERN_SIZE);
		if (!spe_layout_matches(&known, trace.bytes, size))
			continue;
		matches++;
		assert_int_equal(spe_layout_learn(&walked, trace.bytes, size, 0), SPE_OK);
		assert_int_equal(walked.size, known.size);
		assert_int_equal(walked.operation_class, known.operation_class);
		for (int field = 0; field < SPE_FIELD_COUNT; field++)
			assert_int_equal(spe_layout_get(&walked, trace.bytes, field),
					 spe_layout_get(&known, trace.bytes, field));
	}
	assert_true(matches > 100);
}

TEST(records_and_packets_continue_in_the_next_chunk)
{
	SCOPED(buffer) trace = { 0 };

	for (uint64_t i = 0; i < 40; i++)
		put_load(&trace, SCENARIO_HEAP + i, 1000 + i);
	for (size_t piece = 8; piece < 200; piece += 8) {
		SCOPED(scenario) s = { .source = SCENARIO_SPE };
		SCOPED(scanned) read = { 0 };

		for (size_t at = 0; at < trace.size; at += piece)
			scenario_aux(&s, .bytes = trace.bytes + at,
				     .size = MIN(piece, trace.size - at));
		scanned_read(&read, &s);
		assert_int_equal(read.samples.count, 40);
		for (size_t i = 0; i < 40; i++)
			assert_int_equal(read.samples.items[i].addr, SCENARIO_HEAP + i);
		assert_false(scanned_warns(&read, "damaged"));
	}
}

TEST(a_bad_byte_anywhere_costs_one_record_and_invents_none)
{
	SCOPED(buffer) middle = { 0 };
	struct spe_packet packet;

	/* Its payloads look like terminators and like the start of a record. */
	spe_put_record(&middle, .ip = 0x7101b0, .addr = 0x7f0001b07149, .events = 0x101,
		       .latency = 0x171, .ticks = 0x01b001);
	for (size_t at = 0; at < middle.size; at += packet.size) {
		SCOPED(scenario) s = { .source = SCENARIO_SPE };
		SCOPED(scanned) read = { 0 };
		SCOPED(buffer) trace = { 0 };

		assert_int_equal(spe_packet_parse(middle.bytes + at, middle.size - at, at, &packet),
				 SPE_OK);
		put_load(&trace, SCENARIO_HEAP, 1000);
		buffer_add(&trace, middle.bytes, middle.size);
		trace.bytes[trace.size - middle.size + at] = 0x05;
		put_load(&trace, SCENARIO_HEAP + 64, 3000);
		read_trace(&read, &s, &trace);
		assert_int_equal(read.samples.count, 2);
		assert_int_equal(read.samples.items[1].addr, SCENARIO_HEAP + 64);
		assert_true(scanned_warns(&read, "damaged in 1 place;"));
	}
}

TEST(decoding_does_not_resume_at_bytes_that_only_start_and_end_like_a_record)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED(scanned) read = { 0 };
	SCOPED(buffer) trace = { 0 };

	put_load(&trace, SCENARIO_HEAP, 1000);
	buffer_add_u8(&trace, 0x05);
	spe_put_address(&trace, 0, 0x1234);
	spe_put_end(&trace);
	spe_put_operation(&trace, 1, 0);
	spe_put_timestamp(&trace, 2000);
	put_load(&trace, SCENARIO_HEAP + 64, 3000);
	read_trace(&read, &s, &trace);
	assert_int_equal(read.samples.count, 2);
}

TEST(a_trace_that_starts_inside_a_record_gives_only_whole_ones)
{
	SCOPED(buffer) whole = { 0 };

	put_load(&whole, SCENARIO_HEAP, 1000);
	size_t first_size = whole.size;

	put_load(&whole, SCENARIO_HEAP + 64, 2000);
	for (size_t lost = 1; lost < first_size; lost++) {
		SCOPED(scenario) s = { .source = SCENARIO_SPE };
		SCOPED(scanned) read = { 0 };

		read_trace(&read, &s, &(struct buffer){ whole.bytes + lost, whole.size - lost });
		assert_int_equal(read.samples.count, 1);
		assert_int_equal(read.samples.items[0].ip, SCENARIO_CODE);
		assert_int_equal(read.samples.items[0].addr, SCENARIO_HEAP + 64);
	}
}

TEST(a_record_without_its_end_does_not_merge_with_the_next)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED(scanned) read = { 0 };
	SCOPED(buffer) trace = { 0 };

	spe_put_record(&trace, .ip = SCENARIO_CODE, .addr = SCENARIO_HEAP, .latency = 99);
	trace.size--;
	put_load(&trace, SCENARIO_HEAP + 64, 2000);
	read_trace(&read, &s, &trace);
	assert_int_equal(read.samples.count, 1);
	assert_int_equal(read.samples.items[0].weight, 0);
}

TEST(threads_come_from_the_switches_of_each_cpu)
{
	for (int per_task = 0; per_task < 2; per_task++) {
		SCOPED(scenario) s = { .source = SCENARIO_SPE, .spe.no_context = true };
		SCOPED(scanned) read = { 0 };

		scenario_process(&s, .name = "app");
		scenario_fork(&s, .tid = 101);
		scenario_switch(&s, .time_ns = 100, .tid = 101, .per_task = per_task);
		scenario_switch(&s, .time_ns = 100, .cpu = 1, .per_task = per_task);
		scenario_switch(&s, .time_ns = 300, .previous_pid = SCENARIO_PID,
				.previous_tid = 101, .per_task = per_task);
		scenario_load(&s, .time_ns = 200, .addr = SCENARIO_HEAP);
		scenario_load(&s, .time_ns = 250, .addr = SCENARIO_HEAP, .cpu = 1);
		scenario_load(&s, .time_ns = 400, .addr = SCENARIO_HEAP);
		scanned_read(&read, &s);
		assert_int_equal(read.samples.items[0].tid, 101);
		assert_int_equal(read.samples.items[0].pid, SCENARIO_PID);
		assert_int_equal(read.samples.items[1].tid, SCENARIO_PID);
		assert_int_equal(read.samples.items[2].tid, SCENARIO_PID);
	}
}

TEST(a_context_packet_wins_over_a_switch_that_is_stamped_early_or_late)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE, .spe.no_context = true };
	SCOPED(scanned) read = { 0 };
	SCOPED(buffer) trace = { 0 };

	scenario_process(&s, .name = "app");
	scenario_fork(&s, .tid = 101);
	scenario_switch(&s, .time_ns = 100, .per_task = true);
	scenario_switch(&s, .time_ns = 300, .tid = 101, .per_task = true);
	spe_put_record(&trace, .ip = SCENARIO_CODE, .context = 101, .ticks = 290);
	spe_put_record(&trace, .ip = SCENARIO_CODE, .context = SCENARIO_PID, .ticks = 310);
	scenario_aux(&s, .bytes = trace.bytes, .size = trace.size);
	scanned_read(&read, &s);
	assert_int_equal(read.samples.items[0].tid, 101);
	assert_int_equal(read.samples.items[1].tid, SCENARIO_PID);
}

TEST(an_operation_that_never_retired_is_marked_as_of_the_wrong_path)
{
	static const uint64_t events[] = { L1_HIT_EVENTS, L1_HIT_EVENTS & ~2, 0 };
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED(scanned) read = { 0 };
	SCOPED(buffer) trace = { 0 };

	for (size_t i = 0; i < COUNT_OF(events); i++)
		spe_put_record(&trace, .ip = SCENARIO_CODE, .addr = SCENARIO_HEAP,
			       .events = events[i], .ticks = 10 + i);
	read_trace(&read, &s, &trace);
	assert_int_equal(read.samples.count, COUNT_OF(events));
	for (size_t i = 0; i < COUNT_OF(events); i++)
		assert_int_equal(!!(read.samples.items[i].misc & SAMPLE_MISC_WRONG_PATH), i == 1);
}

TEST(a_per_thread_buffer_has_its_thread_and_the_final_mappings)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE, .spe.per_thread = true };
	SCOPED(scanned) read = { 0 };
	SCOPED(buffer) trace = { 0 };

	spe_put_record(&trace, .ip = SCENARIO_CODE, .addr = SCENARIO_HEAP, .context = 999);
	read_trace(&read, &s, &trace);
	assert_int_equal(read.samples.items[0].tid, SCENARIO_PID);
	assert_int_equal(read.samples.items[0].time_ns, TIME_UNKNOWN);
	assert_non_null(read.samples.items[0].data);
}

TEST(each_cpu_is_read_as_its_own_core_unless_the_user_knows_better)
{
	static const uint64_t midrs[] = { 0x410fd4f0, 0xc00fac40, 0x770f1230 };
	static const uint64_t overrides[] = { 0, 0x410fd0c0 };
	static const bool peers[2][3] = { { true, false, false }, { true, true, true } };

	for (int i = 0; i < 2; i++) {
		SCOPED(scenario) s = { .source = SCENARIO_SPE,
				       .cpus = 3,
				       .spe = { .version = 2, .midrs = midrs } };
		SCOPED(scanned) read = { .midr = overrides[i] };
		SCOPED(buffer) trace = { 0 };

		spe_put_record(&trace, .ip = SCENARIO_CODE, .addr = SCENARIO_HEAP,
			       .has_source = true, .source = 9, .ticks = 10);
		for (int cpu = 0; cpu < 3; cpu++)
			scenario_aux(&s, .bytes = trace.bytes, .size = trace.size, .cpu = cpu);
		scanned_read(&read, &s);
		for (int cpu = 0; cpu < 3; cpu++)
			assert_int_equal(
				!!(read.samples.items[cpu].data_src & PERF_MEM_S(SNOOPX, PEER)),
				peers[i][cpu]);
		assert_int_equal(scanned_warns(&read, "MIDR 0x770f1230"), !overrides[i]);
	}
}

TEST(itrace_chooses_the_events_thins_instructions_and_skips)
{
	static const struct {
		const char *itrace, *events;
	} cases[] = {
		{ "M", "memory memory " }, { "f", "l1d-miss l1d-access l1d-access " },
		{ "b", "branch-miss " },   { "i2i", "instructions " },
		{ "Ms1", "memory " },	   { "ma", "llc-access remote-access " },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(scenario) s = { .source = SCENARIO_SPE };
		SCOPED(scanned) read = { .itrace = cases[i].itrace };
		SCOPED(buffer) trace = { 0 };
		SCOPED(buffer) names = { 0 };

		spe_put_record(&trace, .ip = SCENARIO_CODE, .addr = SCENARIO_HEAP, .events = 0x50e,
			       .ticks = 1);
		spe_put_record(&trace, .kind = SPE_PUT_BRANCH, .ip = SCENARIO_CODE, .events = 0x82,
			       .ticks = 2);
		put_load(&trace, SCENARIO_HEAP, 3);
		read_trace(&read, &s, &trace);
		ARRAY_FOR_EACH(sample, &read.samples)
			buffer_printf(&names, "%s ",
				      read.recording.events.list.items[sample->event].name);
		assert_string_equal(buffer_text(&names), cases[i].events);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_packet_form_is_read),
		cmocka_unit_test(a_layout_matches_only_records_that_a_walk_would_read_the_same),
		cmocka_unit_test(records_and_packets_continue_in_the_next_chunk),
		cmocka_unit_test(a_bad_byte_anywhere_costs_one_record_and_invents_none),
		cmocka_unit_test(
			decoding_does_not_resume_at_bytes_that_only_start_and_end_like_a_record),
		cmocka_unit_test(a_trace_that_starts_inside_a_record_gives_only_whole_ones),
		cmocka_unit_test(a_record_without_its_end_does_not_merge_with_the_next),
		cmocka_unit_test(threads_come_from_the_switches_of_each_cpu),
		cmocka_unit_test(a_context_packet_wins_over_a_switch_that_is_stamped_early_or_late),
		cmocka_unit_test(an_operation_that_never_retired_is_marked_as_of_the_wrong_path),
		cmocka_unit_test(a_per_thread_buffer_has_its_thread_and_the_final_mappings),
		cmocka_unit_test(each_cpu_is_read_as_its_own_core_unless_the_user_knows_better),
		cmocka_unit_test(itrace_chooses_the_events_thins_instructions_and_skips),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
