// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "tests/support/scanned.h"
#include "util/base/sort.h"
#include "util/perfdata/write/encode.h"
#include "util/sample/sample_parser.h"

static uint64_t random_word(unsigned *seed)
{
	return (uint64_t)rand_r(seed) << 33 ^ rand_r(seed);
}

static struct sample_record random_sample(uint64_t id, unsigned *seed)
{
	return (struct sample_record){
		.id = id,
		.ip = random_word(seed),
		.time_ns = random_word(seed),
		.addr = random_word(seed),
		.period = random_word(seed),
		.pid = rand_r(seed),
		.tid = rand_r(seed),
		.cpu = rand_r(seed),
		.weight = random_word(seed) >> rand_r(seed) % 64,
		.weight2 = rand_r(seed),
		.weight3 = rand_r(seed),
		.data_src = random_word(seed),
		.phys_addr = random_word(seed),
		.data_page_size = 4096 << rand_r(seed) % 10,
	};
}

static uint64_t random_fixed_fields(unsigned *seed)
{
	const uint64_t optional = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				  PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
				  PERF_SAMPLE_PERIOD | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_RAW |
				  PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |
				  PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |
				  PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE;
	const uint64_t weights[] = { 0, PERF_SAMPLE_WEIGHT, PERF_SAMPLE_WEIGHT_STRUCT };

	/* Most fields at once, as in perf's recordings, would otherwise be rare. */
	uint64_t chosen = rand_r(seed);

	while (rand_r(seed) % 3)
		chosen |= rand_r(seed);

	return PERF_SAMPLE_IDENTIFIER | (chosen & optional) | weights[rand_r(seed) % 3];
}

TEST(the_fixed_offsets_give_what_the_general_parser_gives)
{
	enum {
		COUNT = 16
	};

	for (unsigned round = 0, seed = 1; round < 500; round++) {
		SCOPED(events) events = { 0 };
		SCOPED(buffer) bytes = { 0 };
		SCOPED(sample_parser) parser = { 0 };
		struct mem_sample fast[COUNT], general;
		struct record record;

		/* The two ids share a slot of the parser's cache in every other round. */
		const uint64_t ids[] = { 1, round % 2 ? 2 : 1 + PARSER_ID_SLOTS };

		for (int i = 0; i < 2; i++)
			events_add(&events,
				   &(struct perf_event_attr){ .sample_period = 7,
							      .sample_type =
								      random_fixed_fields(&seed) },
				   "", &ids[i], 1);
		for (int i = 0; i < COUNT; i++) {
			int event = rand_r(&seed) % 2;
			struct sample_record sample = random_sample(ids[event], &seed);
			SCOPED(buffer) raw = { 0 };

			if (i % 3)
				soft_access_encode(&raw,
						   &(struct soft_access){ ROLE_NEARBY, i,
									  random_word(&seed) });
			buffer_add(&raw, ids, i % 5 * 4);
			sample.raw = cursor_of(raw.bytes, raw.size, false);
			encode_sample(&bytes, &events.list.items[event].attr, i, &sample);
		}
		struct cursor in = cursor_of(bytes.bytes, bytes.size, false), again = in;

		sample_parser_init(&parser, &events);
		parser.presumes = round % 3;
		assert_int_equal(sample_parser_run(&parser, &in, fast, COUNT), COUNT);
		for (int i = 0; record_next(&again, &record); i++) {
			assert_true(sample_parser_general(&parser, &record, &general));
			assert_memory_equal(&fast[i], &general, offsetof(struct mem_sample, owner));
		}
	}
}

/* Several segments of the index long. The decoy's body looks like a run of records. */
static void tell_long_story(struct scenario *s, size_t samples)
{
	static uint64_t decoy[4000];

	for (size_t i = 0; i < COUNT_OF(decoy); i++)
		decoy[i] = 8ULL << 48 | PERF_RECORD_SAMPLE;
	scenario_process(s, .name = "app");
	for (size_t i = 0; i < samples; i++) {
		/* Each CPU's burst starts back in time, as when rings are drained in turn. */
		scenario_load(s, .time_ns = 1 + i / 4000 * 4000 + i % 1000 * 4 + i / 1000 % 4,
			      .cpu = i / 1000 % 4, .addr = SCENARIO_HEAP + i);
		if (i % 200 == 0)
			scenario_record(s, .type = 99, .body = decoy, .size = sizeof(decoy));
	}
}

TEST(a_wrong_guess_of_the_index_changes_nothing_and_samples_come_in_time_order)
{
	enum {
		SAMPLES = 48000
	};

	for (unsigned jobs = 1; jobs <= 4; jobs += 3) {
		SCOPED(scenario) s = { 0 };
		SCOPED(scanned) read = { .jobs = jobs };

		tell_long_story(&s, SAMPLES);
		scanned_read(&read, &s);
		assert_int_equal(read.recording.index.record_counts[PERF_RECORD_SAMPLE], SAMPLES);
		assert_int_equal(read.recording.index.record_counts[99], SAMPLES / 200);
		assert_int_equal(read.samples.count, SAMPLES);
		for (size_t i = 0; i < SAMPLES; i++)
			assert_int_equal(read.samples.items[i].time_ns, i + 1);
	}
}

TEST(samples_of_equal_time_keep_the_order_of_the_file)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) read = { 0 };

	for (size_t i = 0; i < 9000; i++)
		scenario_load(&s, .time_ns = 2 - i % 2, .addr = 8 + i);
	scanned_read(&read, &s);
	for (size_t i = 0; i < 9000; i++)
		assert_int_equal(read.samples.items[i].addr, 8 + i % 4500 * 2 + (i < 4500));
}

static int compare_second_falling(const void *left, const void *right)
{
	return COMPARE(((const uint64_t *)right)[1], ((const uint64_t *)left)[1]);
}

TEST(sorting_by_key_is_stable_unless_ties_have_an_order)
{
	static const size_t counts[] = { 2, 32, 33, 2000 };
	uint64_t items[2000][2];
	unsigned seed = 1;

	for (const size_t *count = counts; count < counts + COUNT_OF(counts); count++) {
		for (size_t i = 0; i < *count; i++) {
			items[i][0] = (uint64_t)(rand_r(&seed) % 7) << (i % 3 * 30);
			items[i][1] = i;
		}
		sort_by_key(items, *count, sizeof(items[0]));
		for (size_t i = 1; i < *count; i++)
			assert_true(
				items[i - 1][0] < items[i][0] ||
				(items[i - 1][0] == items[i][0] && items[i - 1][1] < items[i][1]));
		sort_by_key_then(items, *count, sizeof(items[0]), compare_second_falling);
		for (size_t i = 1; i < *count; i++)
			assert_true(
				items[i - 1][0] < items[i][0] ||
				(items[i - 1][0] == items[i][0] && items[i - 1][1] > items[i][1]));
	}
}

TEST(sorting_by_each_key_in_turn_sorts_by_all)
{
	static const size_t counts[] = { 0, 20, 2000 };
	struct two_keys {
		uint64_t place, major, minor, unused;
	};
	unsigned seed = 1;

	for (const size_t *count = counts; count < counts + COUNT_OF(counts); count++) {
		ARRAY(struct two_keys) list = { 0 };

		for (size_t i = 0; i < *count; i++)
			ARRAY_PUSH(&list, (struct two_keys){ i, rand_r(&seed) % 3 << 20,
							     rand_r(&seed) % 300 });
		ARRAY_SORT_BY(&list, minor);
		ARRAY_SORT_BY(&list, major);
		for (size_t i = 1; i < *count; i++) {
			const struct two_keys *a = &list.items[i - 1], *b = a + 1;

			assert_true((a->major + a->minor) * *count + a->place <
				    (b->major + b->minor) * *count + b->place);
		}
		ARRAY_FREE(&list);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_fixed_offsets_give_what_the_general_parser_gives),
		cmocka_unit_test(
			a_wrong_guess_of_the_index_changes_nothing_and_samples_come_in_time_order),
		cmocka_unit_test(samples_of_equal_time_keep_the_order_of_the_file),
		cmocka_unit_test(sorting_by_key_is_stable_unless_ties_have_an_order),
		cmocka_unit_test(sorting_by_each_key_in_turn_sorts_by_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
