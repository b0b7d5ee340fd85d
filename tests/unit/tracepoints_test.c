// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/tracepoints.h"

#include "tests/support/scanned.h"
#include "tests/support/unit.h"
#include "util/machine/tracefs.h"
#include "util/machine/tracing_data.h"

enum {
	SWITCH_ID = 301
};

#define FIELDS                                                                 \
	"name: sched_switch\nID: 301\nformat:\n"                               \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" \
	"\tfield:short common_pid;\toffset:2;\tsize:2;\tsigned:1;\n\n"         \
	"\tfield:pid_t prev_pid;\toffset:4;\tsize:4;\tsigned:1;\n"             \
	"\tfield:pid_t next_pid;\toffset:8;\tsize:4;\tsigned:1;\n"             \
	"\tfield:__data_loc char[] why;\toffset:12;\tsize:4;\tsigned:0;\n\n"

#define GOOD_FORMAT \
	FIELDS "print fmt: \"%d ==> %d: %s\", REC->prev_pid, REC->next_pid, __get_str(why)\n"

struct switch_data {
	uint16_t type;
	int16_t pid;
	int32_t previous, next;
	uint32_t why_place;
	char why[4];
};

static struct switch_data switch_of(int32_t previous, int32_t next)
{
	return (struct switch_data){ SWITCH_ID, -2, previous, next, 4 << 16 | 16, "io" };
}

static size_t add_tracepoint(struct scenario *s, const char *format)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.config = SWITCH_ID,
					.sample_type = PERF_SAMPLE_RAW };
	size_t event = scenario_add_event(s, attr, "switches");
	SCOPED(tracing_data) data = { 0 };
	SCOPED(buffer) body = { 0 };

	ARRAY_PUSH(&data.formats,
		   (struct tracing_format){ "sched", cursor_of(format, strlen(format), false) });
	tracing_data_encode(&body, &data);
	writer_set_feature(scenario_writer(s), FEATURE_TRACING_DATA, &body);
	return event;
}

/* The sample's text, or else the first warning. */
static void expect_text(const char *format, struct switch_data data, size_t size, const char *part)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) opened = { 0 };
	SCOPED(buffer) text = { 0 };
	size_t event = add_tracepoint(&s, format);

	scanned_read(&opened, &s);
	struct tracepoints *all = tracepoints_new(&opened.recording.file, &opened.notes);
	const struct tracepoint *found =
		tracepoints_find(all, &opened.recording.events.list.items[event]);

	if (found)
		tracepoint_print(found, cursor_of(&data, size, false), &text);
	else
		buffer_add_text(&text, ARRAY_LAST(&opened.notes.list)->text);
	tracepoints_free(all);
	assert_contains(buffer_text(&text), part);
}

TEST(a_sample_prints_by_its_format)
{
	expect_text(GOOD_FORMAT, switch_of(7, 8), sizeof(struct switch_data), "7 ==> 8: io");
}

TEST(fields_outside_the_sample_are_not_read)
{
	struct switch_data wild = switch_of(7, 8);

	wild.why_place = 0xfff0fff0;
	expect_text(GOOD_FORMAT, wild, sizeof(wild), "shorter than its format");
	expect_text(GOOD_FORMAT, switch_of(7, 8), 10, "shorter than its format");
}

static void expect_quotient(const char *expression, const char *part)
{
	SCOPED_FREE char *format = xasprintf(FIELDS "print fmt: \"a/b=%%d\", %s\n", expression);

	expect_text(format, switch_of(7, 8), sizeof(struct switch_data), part);
}

TEST(a_format_that_may_divide_by_zero_prints_its_fields)
{
	expect_quotient("REC->next_pid / 2", "a/b=4");
	expect_quotient("1 / REC->prev_pid", "next_pid=8");
	expect_text(FIELDS "print fmt: \"next_pid=%d %d\", REC->next_pid, 1 / REC->prev_pid\n",
		    switch_of(0, 8), sizeof(struct switch_data), "next_pid=8");
	expect_quotient("1 % !REC->prev_pid", "next_pid=8");
	expect_quotient("REC->prev_pid ? REC->next_pid / 0 : 0", "next_pid=8");
}

TEST(a_damaged_or_missing_format_is_named)
{
	expect_text("name: x\nID: 301\nnonsense", switch_of(7, 8), 20, "(switches) is damaged");
	expect_text("name: x\nID: 302\n", switch_of(7, 8), 20, "(switches) is missing");
}

TEST(fields_are_read_with_their_sign_and_byte_order)
{
	const uint8_t raw[] = { 0, 0, 0xff, 0xfe };
	struct cursor big_endian =
		cursor_of(raw, sizeof(raw), __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
	uint64_t value;

	assert_true(tracepoint_field_read(&(struct tracepoint_field){ 2, 2, true }, big_endian,
					  &value));
	assert_int_equal((int64_t)value, -2);
	assert_false(tracepoint_field_read(&(struct tracepoint_field){ 2, 4 }, big_endian, &value));
}

TEST(tracing_data_cut_anywhere_is_damaged_or_whole)
{
	SCOPED(tracing_data) data = { 0 };
	SCOPED(buffer) body = { 0 };

	ARRAY_PUSH(&data.formats, (struct tracing_format){ "a", cursor_of("text", 4, false) });
	tracing_data_encode(&body, &data);
	for (struct buffer cut = { body.bytes }; cut.size <= body.size; cut.size++) {
		SCOPED(tracing_data) parsed = { 0 };

		/* The last word is the size of a section that we do not read. */
		assert_int_equal(tracing_data_parse(&parsed, &cut), cut.size + 8 >= body.size);
	}
}

static void add_switch(struct scenario *s, size_t event, uint64_t time_ns, struct switch_data data)
{
	scenario_add_sample(s, event,
			    (struct sample_record){ .time_ns = time_ns,
						    .cpu = 1,
						    .raw = cursor_of(&data, sizeof(data), false) });
}

TEST(an_aux_trace_takes_its_threads_from_sched_switch)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE, .spe.no_context = true };
	SCOPED(scanned) opened = { 0 };
	size_t event = add_tracepoint(&s, GOOD_FORMAT);

	add_switch(&s, event, 2000, switch_of(101, 102));
	add_switch(&s, event, 4000, switch_of(102, 0));
	scenario_load(&s, .time_ns = 3000, .cpu = 1, .addr = SCENARIO_HEAP);
	scanned_read(&opened, &s);
	const struct switches *switches = &opened.recording.machine.switches;

	assert_int_equal(switches_find(switches, 1, 1999, NULL)->tid, 101);
	assert_int_equal(switches_find(switches, 1, 2000, NULL)->tid, 102);
	assert_int_equal(switches_find(switches, 1, 4001, NULL)->tid, 0);
	assert_null(switches_find(switches, 0, 3000, NULL));
}

TEST(the_running_kernel_describes_its_tracepoints)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT };
	SCOPED(events) events = { 0 };
	SCOPED(buffer) body = { 0 };
	SCOPED(notes) notes = { 0 };
	struct tracepoint_field field;
	struct error err;
	uint64_t id;

	if (!tracefs_event_id("sched:sched_switch", &id, &err)) {
		print_message("%s\n", err.text);
		skip();
	}
	attr.config = id;
	events_add(&events, &attr, "sched:sched_switch:k", NULL, 0);
	assert_true(tracefs_describe(&events, &body, &err));
	struct tracepoints *all = tracepoints_new_live(&body, &notes);

	assert_true(tracepoint_field_find(tracepoints_find(all, events.list.items), "next_pid",
					  &field));
	assert_int_equal(field.size, 4);
	tracepoints_free(all);
	assert_false(tracefs_event_id("sched:nonesuch", &id, &err));
	assert_contains(err.text, "no tracepoint sched:nonesuch");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sample_prints_by_its_format),
		cmocka_unit_test(fields_outside_the_sample_are_not_read),
		cmocka_unit_test(a_format_that_may_divide_by_zero_prints_its_fields),
		cmocka_unit_test(a_damaged_or_missing_format_is_named),
		cmocka_unit_test(fields_are_read_with_their_sign_and_byte_order),
		cmocka_unit_test(tracing_data_cut_anywhere_is_damaged_or_whole),
		cmocka_unit_test(an_aux_trace_takes_its_threads_from_sched_switch),
		cmocka_unit_test(the_running_kernel_describes_its_tracepoints),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
