// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>

#include "arch/arch.h"
#include "tests/support/scenario.h"
#include "tests/support/seeded.h"
#include "tests/support/unit.h"
#include "util/analysis/overview/census.h"
#include "util/perfdata/event_name.h"
#include "util/perfdata/write/encode.h"

static void assert_same_bytes(struct cursor a, struct cursor b)
{
	assert_int_equal(a.left, b.left);
	if (a.left)
		assert_memory_equal(a.next, b.next, a.left);
}

static struct sample_record random_sample(uint64_t *seed, const uint64_t words[9])
{
	struct sample_record sample = {
		.read_values = cursor_of(words, 16, false),
		.callchain = cursor_of(words, next_random(seed) % 9 * 8, false),
		.raw = cursor_of(words, next_random(seed) % 8 * 8 + 4, false),
		.branches = cursor_of(words, next_random(seed) % 4 * 24, false),
		.user_regs_abi = PERF_SAMPLE_REGS_ABI_64,
		.user_regs = cursor_of(words, 24, false),
		.user_stack = cursor_of(words, next_random(seed) % 9 * 8, false),
	};

	sample.ip = next_random(seed);
	sample.data_src = next_random(seed);
	sample.code_page_size = next_random(seed);
	sample.weight = (uint32_t)next_random(seed);
	sample.tid = (int32_t)next_random(seed);
	return sample;
}

#define ASSERT_FIELD(field, bit, absent) \
	assert_int_equal(read.field, attr.sample_type &(bit) ? written.field : (absent))
#define ASSERT_LIST(field, bit)       \
	assert_same_bytes(read.field, \
			  attr.sample_type &(bit) ? written.field : (struct cursor){ 0 })

TEST(a_sample_with_any_fields_is_read_as_written)
{
	const uint64_t words[9] = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };
	uint64_t seed = 1;

	for (int round = 0; round < 3000; round++) {
		struct perf_event_attr attr = { .read_format = PERF_FORMAT_ID,
						.sample_regs_user = 0x31 };
		struct sample_record written = random_sample(&seed, words), read;
		SCOPED(buffer) out = { 0 };
		struct record record = { 0 };

		attr.sample_type = next_random(&seed) % (PERF_SAMPLE_WEIGHT_STRUCT << 1) &
				   ~(round & 1 ? PERF_SAMPLE_WEIGHT : PERF_SAMPLE_WEIGHT_STRUCT);
		encode_sample(&out, &attr, 0, &written);
		assert_true(record_next(&(struct cursor){ out.bytes, out.size }, &record));
		assert_true(sample_record_parse(&read, &attr, &record));
		ASSERT_FIELD(ip, PERF_SAMPLE_IP, 0);
		ASSERT_FIELD(tid, PERF_SAMPLE_TID, -1);
		ASSERT_FIELD(weight, PERF_SAMPLE_WEIGHT_TYPE, 0);
		ASSERT_FIELD(data_src, PERF_SAMPLE_DATA_SRC, 0);
		ASSERT_FIELD(code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE, 0);
		ASSERT_LIST(read_values, PERF_SAMPLE_READ);
		ASSERT_LIST(callchain, PERF_SAMPLE_CALLCHAIN);
		ASSERT_LIST(raw, PERF_SAMPLE_RAW);
		ASSERT_LIST(branches, PERF_SAMPLE_BRANCH_STACK);
		ASSERT_LIST(user_regs, PERF_SAMPLE_REGS_USER);
		ASSERT_LIST(user_stack, PERF_SAMPLE_STACK_USER);
		if (record.body.left--)
			assert_false(sample_record_parse(&read, &attr, &record));
	}
}

TEST(what_newer_kernels_append_to_branches_and_registers_is_skipped)
{
	const struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_DATA_SRC,
		.read_format =
			PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST,
		.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | 1 << 19,
		.sample_regs_user = 1,
	};
	const uint64_t group[] = { 2, 0, 0, 0, 0, 0 }, branches[] = { 1, 0, 0, 0, 0, 0 };
	const uint16_t simd_counts[] = { 2, 3, 1, 1 };
	SCOPED(buffer) body = { 0 };
	struct sample_record sample;

	buffer_add(&body, group, sizeof(group));
	buffer_add(&body, branches, sizeof(branches));
	buffer_add_u64(&body, PERF_SAMPLE_REGS_ABI_64 | 4);
	buffer_add_u64(&body, 0);
	buffer_add(&body, simd_counts, sizeof(simd_counts));
	buffer_add_zeros(&body, 7 * sizeof(uint64_t));
	buffer_add_u64(&body, 0xda7a);
	assert_true(sample_record_parse(&sample, &attr,
					&(struct record){ .body = { body.bytes, body.size } }));
	assert_int_equal(sample.data_src, 0xda7a);
	assert_int_equal(sample.user_regs_abi, PERF_SAMPLE_REGS_ABI_64);
}

TEST(a_plain_id_finds_the_event_of_samples_and_of_trailers)
{
	const struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ID | PERF_SAMPLE_CPU,
		.sample_id_all = 1,
	};
	const uint64_t ids[] = { 5, 6 }, known[] = { 5, 6, 5 }, unknown[] = { 5, 7, 5 };
	SCOPED(events) events = { 0 };
	struct record record = { PERF_RECORD_SAMPLE, .body = cursor_of(known, 24, false) };

	events_add(&events, &attr, "first", &ids[0], 1);
	events_add(&events, &attr, "second", &ids[1], 1);
	assert_string_equal(events_find_record(&events, &record)->name, "second");
	record.type = PERF_RECORD_COMM;
	assert_string_equal(events_find_record(&events, &record)->name, "second");
	record.body = cursor_of(unknown, 24, false);
	assert_string_equal(events_find_record(&events, &record)->name, "first");
	record.type = PERF_RECORD_SAMPLE;
	assert_null(events_find_record(&events, &record));
}

TEST(events_without_a_name_get_that_of_perf)
{
	static const struct {
		struct perf_event_attr attr;
		const char *name;
	} cases[] = {
		{ { .exclude_guest = 1 }, "cycles" },
		{ { .config = 1, .precise_ip = 2, .exclude_guest = 1 }, "instructions:ppH" },
		{ { PERF_TYPE_SOFTWARE, .config = 9 }, "dummy:HG" },
		{ { PERF_TYPE_RAW, .config = 0x1cd, .exclude_kernel = 1, .exclude_hv = 1 },
		  "raw 0x1cd:u" },
		{ { PERF_TYPE_HW_CACHE, .config = 0x10002, .exclude_guest = 1 },
		  "LLC-load-misses" },
		{ { 11 }, "unknown attr type: 11" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED_FREE char *name = event_name_default(&cases[i].attr);

		assert_string_equal(name, cases[i].name);
	}
}

static const char *tell_story(struct scenario *s)
{
	s->cpus = 1;
	scenario_process(s, .name = "app");
	for (int round = 0; round < 3; round++) {
		scenario_load(s, .addr = SCENARIO_HEAP, .count = 2);
		scenario_round(s);
	}
	return scenario_path(s);
}

static bool open_recording(struct recording *recording, const char *path, struct notes *notes,
			   struct error *err)
{
	const struct recording_options options = { .file.path = path,
						   .itrace.kinds = ITRACE_MEMORY,
						   .jobs = 1,
						   .decoders = arch_aux_decoders };

	return recording_open(recording, &options, notes, err);
}

/* 0 if the file is refused. */
static uint64_t count_samples(const char *path, bool *complained)
{
	SCOPED(notes) notes = { 0 };
	SCOPED(recording) recording = { 0 };
	SCOPED(census) census = { 0 };
	struct error err = { 0 };
	uint64_t count = 0;

	if (open_recording(&recording, path, &notes, &err) &&
	    census_take(&census, &recording, &err))
		for (size_t i = 0; i < recording.events.list.count; i++)
			count += census.samples[i];
	*complained = notes.list.count || *err.text;
	return count;
}

static void cut_at_every_byte(struct scenario *s)
{
	const char *path = tell_story(s);
	struct stat status;
	bool complained;
	uint64_t most = count_samples(path, &complained), stages = 0;

	assert_int_equal(most, 6);
	assert_false(complained);
	assert_int_equal(stat(path, &status), 0);
	for (off_t size = status.st_size - 1; size >= 0; size--) {
		assert_int_equal(truncate(path, size), 0);
		uint64_t count = count_samples(path, &complained);

		assert_true(count <= most);
		stages += count < most;
		most = count;
		/* Nothing shows that a pipe was cut between two records. */
		assert_true(complained || (s->pipe_form && (size % 8 == 0 || s->zstd_level)));
	}
	assert_true(stages >= (s->zstd_level ? 1 : 3));
}

TEST(a_file_cut_at_any_byte_gives_what_is_whole_and_says_so)
{
	const struct scenario forms[] = {
		{ SCENARIO_PEBS },
		{ SCENARIO_SPE },
		{ SCENARIO_PEBS, .zstd_level = 1 },
		{ SCENARIO_SPE, .pipe_form = true },
	};

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		SCOPED(scenario) s = forms[i];

		cut_at_every_byte(&s);
	}
}

static void zero_ever_longer_ends(struct scenario *s, off_t least)
{
	const char *path = tell_story(s);
	uint64_t most = 6;
	struct stat status;
	bool complained;

	assert_int_equal(stat(path, &status), 0);
	for (off_t size = status.st_size - least; size >= 0; size -= 7) {
		assert_int_equal(truncate(path, size), 0);
		assert_int_equal(truncate(path, status.st_size), 0);
		uint64_t count = count_samples(path, &complained);

		assert_true(complained);
		assert_true(count <= most);
		most = count;
	}
	assert_int_equal(most, 0);
}

TEST(a_file_that_ends_in_zeros_says_so)
{
	SCOPED(scenario) file = { SCENARIO_PEBS };
	SCOPED(scenario) trace = { SCENARIO_SPE };
	SCOPED(scenario) pipe = { SCENARIO_SPE, .pipe_form = true };

	zero_ever_longer_ends(&file, 192);
	zero_ever_longer_ends(&trace, 192);
	zero_ever_longer_ends(&pipe, 8);
}

static void assert_change_is_noticed(off_t growth)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(notes) notes = { 0 };
	SCOPED(recording) recording = { 0 };
	SCOPED(census) census = { 0 };
	const struct timespec long_ago[2] = { 0 };
	struct error err;

	assert_int_equal(utimensat(AT_FDCWD, tell_story(&s), long_ago, 0), 0);
	assert_true(open_recording(&recording, s.path, &notes, &err));
	off_t size = recording.file.meta.size;

	assert_int_equal(truncate(s.path, growth < 0 ? 0 : size + growth), 0);
	assert_int_equal(utimensat(AT_FDCWD, s.path, growth ? long_ago : NULL, 0), 0);
	assert_false(census_take(&census, &recording, &err));
	assert_contains(err.text, "changed while it was being read");
}

TEST(a_file_that_shrinks_grows_or_is_rewritten_gives_an_error)
{
	for (off_t growth = -1; growth <= 1; growth++)
		assert_change_is_noticed(growth);
}

TEST(a_large_extension_survives_a_pipe_and_a_newer_one_is_named)
{
	SCOPED(scenario) s = { .pipe_form = true, .zstd_level = 1 };
	SCOPED(buffer) written = { 0 };
	SCOPED(buffer) read = { 0 };
	SCOPED(perfdata) file = { 0 };
	SCOPED(notes) notes = { 0 };
	struct error err;

	for (uint64_t seed = 1; written.size < 200001;)
		buffer_add_u8(&written, next_random(&seed));
	scenario_load(&s, .addr = SCENARIO_HEAP);
	writer_set_extension(scenario_writer(&s), EXTENSION_HEAP, 2, &written);
	assert_true(perfdata_open(&file, &(struct perfdata_options){ scenario_path(&s) }, &notes,
				  &err));
	assert_int_equal(extension_read(&file, EXTENSION_HEAP, 2, &read, &notes), 2);
	assert_same_bytes(perfdata_cursor(&file, &read), perfdata_cursor(&file, &written));
	assert_int_equal(extension_read(&file, EXTENSION_MIDR, 1, &read, &notes), 0);
	assert_int_equal(notes.list.count, 0);
	assert_int_equal(extension_read(&file, EXTENSION_HEAP, 1, &read, &notes), 0);
	assert_contains(notes.list.items[0].text, "newer memprof");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sample_with_any_fields_is_read_as_written),
		cmocka_unit_test(what_newer_kernels_append_to_branches_and_registers_is_skipped),
		cmocka_unit_test(a_plain_id_finds_the_event_of_samples_and_of_trailers),
		cmocka_unit_test(events_without_a_name_get_that_of_perf),
		cmocka_unit_test(a_file_cut_at_any_byte_gives_what_is_whole_and_says_so),
		cmocka_unit_test(a_file_that_ends_in_zeros_says_so),
		cmocka_unit_test(a_file_that_shrinks_grows_or_is_rewritten_gives_an_error),
		cmocka_unit_test(a_large_extension_survives_a_pipe_and_a_newer_one_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
