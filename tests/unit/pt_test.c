// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "arch/x86/pt_time.h"
#include "tests/support/pt_encoder.h"
#include "tests/support/seeded.h"
#include "tests/support/trace_story.h"
#include "tests/support/unit.h"
#include "util/sample/scan.h"

struct decoded {
	ARRAY(struct mem_sample) samples;
	struct notes notes;
};

static void decoded_fini(struct decoded *decoded)
{
	ARRAY_FREE(&decoded->samples);
	notes_fini(&decoded->notes);
}

static bool collect(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
		    size_t count, struct error *err UNUSED)
{
	for (size_t i = 0; i < count; i++)
		ARRAY_PUSH(&((struct decoded *)context)->samples, samples[i]);
	return true;
}

/* Adds @trace to stream 0 in chunks of @chunk_size bytes, and decodes the whole story. */
static struct decoded decode(struct trace_story *story, const struct buffer *trace,
			     size_t chunk_size)
{
	struct recording_options options = { .jobs = 1, .decoders = arch_aux_decoders };
	SCOPED(recording) recording = { 0 };
	struct decoded decoded = { 0 };
	struct error err;

	for (size_t at = 0; at < trace->size; at += chunk_size)
		trace_story_add(story, 0, trace->bytes + at, MIN(chunk_size, trace->size - at),
				5000);
	options.file.path = trace_story_finish(story);
	assert_true(itrace_parse(&options.itrace, story->bts ? "b" : "M", &err));
	assert_true(recording_open(&recording, &options, &decoded.notes, &err));
	assert_true(scan_parallel(&recording,
				  &(struct scan){ .consume = collect, .context = &decoded }, &err));
	return decoded;
}

#define DECODE(story, trace) SCOPED(decoded) got = decode(&(story), &(trace), 1 << 20)
#define SAMPLE(n) (got.samples.items[n])

static void assert_only_note(const struct decoded *decoded, const char *part)
{
	assert_int_equal(decoded->notes.list.count, 1);
	assert_contains(decoded->notes.list.items[0].text, part);
}

static struct pt_put_block random_block(uint64_t *seed, uint64_t ticks)
{
	struct pt_put_block block = { .counters = 1 + ticks % 2, .ticks = ticks };

	block.ip = next_random(seed);
	block.addr = next_random(seed);
	block.latency = 1 + next_random(seed) % 5000;
	return block;
}

TEST(random_blocks_come_back_whatever_the_chunks)
{
	for (size_t chunk_size = 1; chunk_size < 100000; chunk_size = 7 * chunk_size + 1) {
		SCOPED(trace_story) story = { 0 };
		SCOPED(buffer) trace = { 0 };
		struct pt_put_block blocks[300];
		uint64_t seed = chunk_size;

		for (size_t i = 0; i < COUNT_OF(blocks); i++) {
			if (i % 40 == 0)
				pt_put_sync(&trace, 1000 + i);
			blocks[i] = random_block(&seed, 1000 + i);
			pt_put_fields(&trace, &blocks[i]);
			pt_put_cyc(&trace, next_random(&seed) >> i % 64);
		}
		SCOPED(decoded) got = decode(&story, &trace, chunk_size);

		assert_int_equal(got.samples.count, COUNT_OF(blocks));
		assert_int_equal(got.notes.list.count, 0);
		for (size_t i = 0; i < COUNT_OF(blocks); i++) {
			assert_int_equal(SAMPLE(i).ip, blocks[i].ip);
			assert_int_equal(SAMPLE(i).addr, blocks[i].addr);
			assert_int_equal(SAMPLE(i).time_ns, blocks[i].ticks);
			assert_int_equal(SAMPLE(i).weight, blocks[i].latency);
			assert_int_equal(SAMPLE(i).event, STORY_LOADS + i % 2);
		}
	}
}

TEST(the_ip_comes_from_the_register_or_the_fup_if_need_be)
{
	SCOPED(trace_story) story = { 0 };
	SCOPED(buffer) trace = { 0 };

	pt_put_sync(&trace, 1000);
	pt_put_block(&trace, .ip = 0x111, .rip = 0x222, .fup = 0x333);
	pt_put_block(&trace, .rip = 0x222, .addr = 0xfffffff0, .short_items = true);
	pt_put_block(&trace, .addr = 8, .fup = 0x333);
	pt_put_fup(&trace, 3, 0xffff81000000);
	pt_put_fup(&trace, 1, 0x4444);
	pt_put_block(&trace, .addr = 8);
	DECODE(story, trace);

	assert_int_equal(got.samples.count, 4);
	assert_int_equal(SAMPLE(0).ip, 0x111);
	assert_int_equal(SAMPLE(0).misc, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP);
	assert_int_equal(SAMPLE(1).ip, 0x222);
	assert_int_equal(SAMPLE(1).addr, 0xfffffff0);
	assert_int_equal(SAMPLE(2).ip, 0x333);
	assert_int_equal(SAMPLE(3).ip, 0xffffffff81004444);
	assert_int_equal(SAMPLE(3).misc, PERF_RECORD_MISC_KERNEL);
}

TEST(threads_and_events_are_those_of_the_moment)
{
	SCOPED(trace_story) story = { 0 };
	SCOPED(buffer) trace = { 0 };

	trace_story_switch(&story, 0, SCENARIO_PID + 1, 2000);
	trace_story_bind(&story, 0, 0, STORY_STORES, 3000);
	trace_story_bind(&story, 1, 0, STORY_STORES, 500);
	pt_put_sync(&trace, 1000);
	pt_put_block(&trace, .ip = 1, .counters = 3, .ticks = 1999);
	pt_put_block(&trace, .ip = 1, .counters = 1, .ticks = 3001);
	DECODE(story, trace);

	assert_int_equal(got.samples.count, 3);
	assert_int_equal(SAMPLE(0).event, STORY_LOADS);
	assert_int_equal(SAMPLE(1).event, STORY_STORES);
	assert_int_equal(SAMPLE(1).tid, SCENARIO_PID);
	assert_int_equal(SAMPLE(2).event, STORY_STORES);
	assert_int_equal(SAMPLE(2).tid, SCENARIO_PID + 1);
	assert_int_equal(SAMPLE(2).pid, SCENARIO_PID);
	assert_int_equal(SAMPLE(2).data_src & 0x1f, PERF_MEM_OP_STORE);
}

TEST(a_thread_buffer_needs_no_switches)
{
	SCOPED(trace_story) story = { .per_thread = true };
	SCOPED(buffer) trace = { 0 };

	pt_put_sync(&trace, 1000);
	pt_put_block(&trace, .ip = 1, .counters = 2);
	DECODE(story, trace);

	assert_int_equal(SAMPLE(0).tid, SCENARIO_PID);
	assert_int_equal(SAMPLE(0).cpu, -1);
	assert_int_equal(SAMPLE(0).event, STORY_STORES);
}

TEST(damage_invents_no_sample_and_ends_at_the_next_psb)
{
	SCOPED(trace_story) story = { 0 };
	SCOPED(buffer) trace = { 0 };

	pt_put_sync(&trace, 1000);
	pt_put_block(&trace, .ip = 1);
	pt_put_block(&trace, .ip = 2);
	trace.bytes[trace.size - 1] = 0xff;
	pt_put_block(&trace, .ip = 3);
	pt_put_bytes(&trace, 0x8202, 2);
	pt_put_sync(&trace, 2000);
	pt_put_block(&trace, .ip = 4);
	pt_put_block(&trace, .ip = 5);
	trace.size -= 2;
	pt_put_overflow(&trace);
	pt_put_block(&trace, .ip = 6);
	DECODE(story, trace);

	assert_int_equal(got.samples.count, 3);
	assert_int_equal(SAMPLE(0).ip * 100 + SAMPLE(1).ip * 10 + SAMPLE(2).ip, 146);
	assert_only_note(&got, "damaged in 2 places");
}

TEST(a_snapshot_may_start_inside_a_packet)
{
	SCOPED(trace_story) story = { .stream_offsets = { 4096 } };
	SCOPED(buffer) trace = { 0 };

	pt_put_bytes(&trace, 0x6302ff, 3);
	pt_put_block(&trace, .ip = 1);
	pt_put_sync(&trace, 1000);
	pt_put_block(&trace, .ip = 2);
	DECODE(story, trace);

	assert_int_equal(got.samples.count, 1);
	assert_int_equal(SAMPLE(0).ip, 2);
	assert_int_equal(got.notes.list.count, 0);
}

TEST(a_trace_of_branches_alone_says_why_it_has_no_samples)
{
	SCOPED(trace_story) story = { .without_pebs = true };
	SCOPED(buffer) trace = { 0 };

	pt_put_sync(&trace, 1000);
	DECODE(story, trace);

	assert_only_note(&got, "aux-output");
}

TEST(an_unknown_core_gives_no_level)
{
	SCOPED(trace_story) story = { .cpuid = "GenuineIntel,6,150,1" };
	SCOPED(buffer) trace = { 0 };

	pt_put_sync(&trace, 1000);
	pt_put_block(&trace, .ip = 1, .source = 7);
	DECODE(story, trace);
	union perf_mem_data_src source = { SAMPLE(0).data_src };

	assert_int_equal(source.mem_op, PERF_MEM_OP_LOAD);
	assert_int_equal(source.mem_lvl, PERF_MEM_LVL_NA);
	assert_contains(got.notes.list.items[0].text, "no cache level");
}

TEST(a_block_without_a_tsc_has_the_time_of_the_stream)
{
	SCOPED(trace_story) story = { 0 };
	SCOPED(buffer) trace = { 0 };

	pt_put_sync(&trace, 100000);
	pt_put_tma(&trace, 0x7f5, 20);
	pt_put_cbr(&trace, 2 * STORY_TSC_RATIO);
	pt_put_mtc(&trace, 0xff);
	pt_put_block(&trace, .ip = 1);
	pt_put_mtc(&trace, 0x01);
	pt_put_cyc(&trace, 100);
	pt_put_block(&trace, .ip = 2);
	DECODE(story, trace);

	/* The crystal stood at 0x7f5 at tick 99980; the MTCs are its ticks 0x7f8 and 0x808. */
	assert_int_equal(SAMPLE(0).time_ns, 99980 + 3 * STORY_TICKS_PER_CRYSTAL);
	assert_int_equal(SAMPLE(1).time_ns, 99980 + 19 * STORY_TICKS_PER_CRYSTAL + 50);
}

static uint64_t time_after(struct pt_time *time, enum pt_kind kind, uint64_t payload,
			   uint64_t reference)
{
	const struct pt_rates rates = { .tsc_ticks = 1, .crystal_ticks = 1, .mtc_shift = 12 };

	pt_time_advance(time, &rates, &(struct pt_packet){ kind, .payload = payload }, reference);
	return time->now;
}

TEST(time_survives_counters_that_are_cut_short)
{
	const uint64_t wrap = UINT64_C(1) << 56;
	struct pt_time time = { 0 };

	assert_int_equal(time_after(&time, PT_TSC, wrap - 5, wrap + 9), wrap - 5);
	assert_int_equal(time_after(&time, PT_TSC, 7, wrap - 9), wrap + 7);
	time_after(&time, PT_TSC, 1000, 0);
	/* The crystal is at 0x5ff00, of which TMA has 16 bits. */
	time_after(&time, PT_TMA, 0xff00, 0);
	assert_int_equal(time_after(&time, PT_MTC, 0x60, 0), 1000 + 0x100);
	assert_int_equal(time_after(&time, PT_MTC, 0x72, 0), 1000 + 0x12100);
}

TEST(bts_skips_empty_records_and_keeps_the_last)
{
	SCOPED(trace_story) story = { .bts = true, .per_thread = true };
	SCOPED(buffer) trace = { 0 };

	bts_put_branch(&trace, 1, 2, true);
	bts_put_branch(&trace, 0, 0, true);
	bts_put_branch(&trace, 0, 4, false);
	SCOPED(decoded) got = decode(&story, &trace, 48);

	assert_int_equal(got.samples.count, 2);
	assert_int_equal(SAMPLE(0).ip, 1);
	assert_int_equal(SAMPLE(1).addr, 4);
	assert_int_equal(got.notes.list.count, 0);
}

TEST(bts_of_a_cpu_goes_by_the_switches_and_says_so)
{
	SCOPED(trace_story) story = { .bts = true };
	SCOPED(buffer) trace = { 0 };

	trace_story_switch(&story, 0, SCENARIO_PID + 1, 4000);
	bts_put_branch(&trace, 1, 2, true);
	DECODE(story, trace);

	assert_int_equal(SAMPLE(0).tid, SCENARIO_PID + 1);
	assert_only_note(&got, "when the buffer was read");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_blocks_come_back_whatever_the_chunks),
		cmocka_unit_test(the_ip_comes_from_the_register_or_the_fup_if_need_be),
		cmocka_unit_test(threads_and_events_are_those_of_the_moment),
		cmocka_unit_test(a_thread_buffer_needs_no_switches),
		cmocka_unit_test(damage_invents_no_sample_and_ends_at_the_next_psb),
		cmocka_unit_test(a_snapshot_may_start_inside_a_packet),
		cmocka_unit_test(a_trace_of_branches_alone_says_why_it_has_no_samples),
		cmocka_unit_test(an_unknown_core_gives_no_level),
		cmocka_unit_test(a_block_without_a_tsc_has_the_time_of_the_stream),
		cmocka_unit_test(time_survives_counters_that_are_cut_short),
		cmocka_unit_test(bts_skips_empty_records_and_keeps_the_last),
		cmocka_unit_test(bts_of_a_cpu_goes_by_the_switches_and_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
