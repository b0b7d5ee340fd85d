// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/inject.h"

#include "arch/arch.h"
#include "tests/support/scenario_parts.h"
#include "tests/support/unit.h"
#include "util/sample/scan.h"

struct opened {
	struct recording recording;
	struct notes notes;
	struct buffer samples;
};

static void opened_fini(struct opened *opened)
{
	recording_fini(&opened->recording);
	notes_fini(&opened->notes);
	buffer_fini(&opened->samples);
}

static void open_path(struct opened *opened, const char *path)
{
	struct recording_options options = { .file.path = path,
					     .itrace.kinds = ITRACE_MEMORY,
					     .decoders = arch_aux_decoders };
	struct error err;

	if (!recording_open(&opened->recording, &options, &opened->notes, &err))
		fail_msg("%s", err.text);
}

static bool list(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
		 size_t count, struct error *err UNUSED)
{
	struct opened *opened = context;

	for (size_t i = 0; i < count; i++)
		buffer_printf(&opened->samples, "%s/%s ", samples[i].comm,
			      opened->recording.events.list.items[samples[i].event].name);
	return true;
}

static void inject(struct opened *result, struct scenario *s, bool strip)
{
	SCOPED_FREE char *path = scenario_temporary_file();
	SCOPED(opened) original = { 0 };
	struct error err;

	open_path(&original, scenario_path(s));
	assert_true(
		inject_run(&original.recording, &(struct inject_options){ { path }, strip }, &err));
	open_path(result, path);
	assert_true(scan_ordered(&result->recording,
				 &(struct scan){ .consume = list, .context = result }, &err));
	unlink(path);
}

static void tell_mixed_story(struct scenario *s)
{
	const struct perf_event_attr tracepoint = { .type = PERF_TYPE_TRACEPOINT };
	size_t allocation = scenario_add_event(s, tracepoint, "kmem:kmalloc");
	size_t other = scenario_add_event(s, tracepoint, "irq:softirq_entry");
	struct sample_record sample = { .pid = SCENARIO_PID, .tid = SCENARIO_PID, .time_ns = 1500 };

	scenario_process(s, .name = "a");
	scenario_load(s, .addr = SCENARIO_HEAP, .time_ns = 1000, .count = 2);
	scenario_add_sample(s, allocation, sample);
	scenario_add_sample(s, other, sample);
	scenario_comm(s, .name = "b", .time_ns = 2000);
}

TEST(strip_keeps_the_samples_that_name_allocations)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED(opened) whole = { 0 };
	SCOPED(opened) stripped = { 0 };

	tell_mixed_story(&s);
	inject(&whole, &s, false);
	inject(&stripped, &s, true);

	assert_string_equal(buffer_text(&whole.samples),
			    "a/memory a/kmem:kmalloc a/irq:softirq_entry b/memory ");
	assert_string_equal(buffer_text(&stripped.samples), "a/memory a/kmem:kmalloc b/memory ");
}

TEST(records_without_an_identifier_are_given_one)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE,
			       .more_fields = PERF_SAMPLE_ID,
			       .without_fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ADDR };
	SCOPED(opened) result = { 0 };

	scenario_process(&s, .name = "a");
	scenario_load(&s, .addr = SCENARIO_HEAP, .time_ns = 1000, .count = 2);
	scenario_comm(&s, .name = "b", .time_ns = 1500);
	inject(&result, &s, false);

	assert_string_equal(buffer_text(&result.samples), "a/memory b/memory ");
}

TEST(extensions_and_features_are_kept)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE, .line_size = 128 };
	SCOPED(opened) result = { 0 };
	SCOPED(buffer) body = { 0 };

	buffer_add_text(&body, "odd");
	writer_set_extension(scenario_writer(&s), EXTENSION_HEAP, 7, &body);
	scenario_process(&s, .name = "a");
	scenario_load(&s, .addr = SCENARIO_HEAP);
	inject(&result, &s, true);

	assert_int_equal(
		extension_read(&result.recording.file, EXTENSION_HEAP, 7, &body, &result.notes), 7);
	assert_string_equal(buffer_text(&body), "odd");
	assert_int_equal(result.recording.machine.line_size, 128);
	assert_int_equal(result.recording.source, SOURCE_SPE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(strip_keeps_the_samples_that_name_allocations),
		cmocka_unit_test(records_without_an_identifier_are_given_one),
		cmocka_unit_test(extensions_and_features_are_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
