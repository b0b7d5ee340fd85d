// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a simulated Intel PT or BTS recording in which two threads work on their own words of one
 * cache line:  simulate_trace pt|bts|packets PATH [CPUID]
 * "packets" wraps the PT bytes on standard input instead.
 */
#include <stdio.h>

#include "tests/support/pt_encoder.h"
#include "tests/support/trace_story.h"

enum {
	ROUNDS = 4,
	RECORDS_PER_ROUND = 128,
	STEP_TICKS = 1000,
};

static uint64_t ticks_of(unsigned record, int32_t cpu)
{
	return 10000 + (uint64_t)STEP_TICKS * record + 100 * cpu;
}

/* Goes through every source word, and both layouts of the latency. */
static void put_access(struct buffer *out, unsigned record, int32_t cpu)
{
	bool store = record % 5 == 0;

	if (record % 32 == 0)
		pt_put_sync(out, ticks_of(record, cpu) - 20);
	pt_put_tsc(out, ticks_of(record, cpu) - 10);
	pt_put_block(out, .ip = SCENARIO_CODE + 16 * store, .counters = 1 << store,
		     .ticks = record % 7 ? ticks_of(record, cpu) : 0,
		     .addr = SCENARIO_HEAP + 64 + 8 * cpu, .source = 0x100 | (record & 0x7f),
		     .latency = record % 3 ? 40 + record : (uint64_t)(40 + record) << 32 | 77);
}

static void put_branch(struct buffer *out, unsigned record, int32_t cpu)
{
	uint64_t base = record % 9 ? SCENARIO_CODE : 0xffffffff81000000;

	if (record % 50 == 7)
		bts_put_branch(out, 0, 0, false);
	bts_put_branch(out, base + 16 * record + cpu, base + 16 * record + 8, record & 1);
}

static void add_rounds(struct trace_story *story)
{
	SCOPED(buffer) trace = { 0 };

	for (unsigned first = 0; first < ROUNDS * RECORDS_PER_ROUND; first += RECORDS_PER_ROUND) {
		for (int32_t cpu = 0; cpu < STORY_CPUS; cpu++) {
			trace.size = 0;
			for (unsigned record = first; record < first + RECORDS_PER_ROUND; record++)
				(story->bts ? put_branch : put_access)(&trace, record, cpu);
			trace_story_add(story, cpu, trace.bytes, trace.size,
					ticks_of(first + RECORDS_PER_ROUND, cpu));
		}
	}
}

static void add_standard_input(struct trace_story *story)
{
	SCOPED(buffer) trace = { 0 };

	for (int byte; (byte = getchar()) != EOF;)
		buffer_add_u8(&trace, byte);
	trace_story_add(story, 0, trace.bytes, trace.size, STEP_TICKS);
}

int main(int argc, char **argv)
{
	SCOPED(trace_story) story = { 0 };

	if (argc < 3) {
		fputs("usage: simulate_trace pt|bts|packets PATH [CPUID]\n", stderr);
		return 2;
	}
	story.per_thread = story.bts = !strcmp(argv[1], "bts");
	story.path = argv[2];
	story.cpuid = argv[3];
	if (!strcmp(argv[1], "packets"))
		add_standard_input(&story);
	else
		add_rounds(&story);
	trace_story_finish(&story);
	return 0;
}
