// SPDX-License-Identifier: GPL-2.0-only
/* The lines of samples that the simulator does not make, through the whole command. */
#include <fcntl.h>

#include "cmd/commands.h"
#include "tests/support/scenario.h"
#include "tests/support/unit.h"
#include "ui/format/put.h"
#include "util/base/file.h"

#define assert_script(s, wanted, ...)                                                          \
	assert_output((const char *[]){ "script", "-i", scenario_path(s), __VA_ARGS__, NULL }, \
		      wanted)

static void assert_output(const char **words, const char *wanted)
{
	struct error err;
	SCOPED_CLOSE int capture = file_open_temporary(&err);
	SCOPED_CLOSE int saved = dup(STDOUT_FILENO);
	char text[1024] = "";
	int count = 0;

	while (words[count])
		count++;
	fflush(stdout);
	dup2(capture, STDOUT_FILENO);
	int status = command_execute(&script_command, count, (char **)words, (char **)words);

	dup2(saved, STDOUT_FILENO);
	assert_int_equal(status, 0);
	assert_true(pread(capture, text, sizeof(text) - 1, 0) >= 0);
	assert_string_equal(text, wanted);
}

TEST(evidence_never_passes_for_a_measured_sample)
{
	SCOPED(scenario) s = { .source = SCENARIO_SOFT };

	scenario_load(&s, .tid = 1);
	scenario_store(&s, .tid = 2, .role = ROLE_NEARBY);
	scenario_store(&s, .tid = 3, .role = ROLE_WATCHPOINT);

	assert_script(&s, "    1 \n", "-F", "tid");
	assert_script(&s, "    1 \n    2 (evidence: nearby) \n    3 (evidence: watchpoint) \n",
		      "-F", "tid", "--show-evidence");
}

TEST(a_branch_sample_shows_both_ends)
{
	SCOPED(scenario) s = { 0 };
	struct perf_event_attr attr = { .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR };
	size_t event = scenario_add_event(&s, attr, "branches");

	scenario_process(&s, .name = "app");
	scenario_add_sample(&s, event,
			    (struct sample_record){ .pid = SCENARIO_PID,
						    .tid = SCENARIO_PID,
						    .ip = SCENARIO_CODE + 16,
						    .addr = 0x20 });

	assert_script(&s,
		      "           400010 (/scenario/app+0x10) =>               20 ([unknown])\n",
		      "-F", "hw:ip,addr,dsoff");
}

TEST(a_branch_stack_has_three_forms)
{
	const uint64_t entries[] = { SCENARIO_CODE + 1, SCENARIO_CODE + 2, 1 | 7 << 4 | 4 << 20 };
	SCOPED(scenario) s = { .more_fields = PERF_SAMPLE_BRANCH_STACK };

	scenario_process(&s, .name = "app");
	scenario_add_sample(&s, 0,
			    (struct sample_record){ .pid = SCENARIO_PID,
						    .tid = SCENARIO_PID,
						    .branches = cursor_of(entries, 24, false) });

	assert_script(&s, " 0x400001/0x400002/M/-/-/7/CALL \n", "-F", "brstack");
	assert_script(&s, " 0x1/0x2/M/-/-/7/CALL \n", "-F", "brstackoff");
	assert_script(&s, " [unknown]/[unknown]/M/-/-/7/CALL \n", "-F", "brstacksym");
}

TEST(records_come_between_the_samples_by_time)
{
	const uint64_t lost[] = { 1, 42 };
	SCOPED(scenario) s = { 0 };

	scenario_comm(&s, .name = "early");
	scenario_load(&s, .time_ns = 3000);
	scenario_load(&s, .time_ns = 1000);
	scenario_record(&s, .type = PERF_RECORD_LOST, .body = lost, .size = 16, .time_ns = 9000);
	scenario_comm(&s, .time_ns = 3000, .name = "late");

	assert_script(&s,
		      "           early     0.000000: PERF_RECORD_COMM: early:100/100\n"
		      "           early     0.000000: \n"
		      "            late     0.000002: PERF_RECORD_COMM: late:100/100\n"
		      "            late     0.000000: \n"
		      "            late     0.000006: PERF_RECORD_LOST lost 42\n",
		      "-F", "comm,time", "--deltatime", "--show-task-events", "--show-lost-events");
}

TEST(numbers_are_put_as_printf_would)
{
	SCOPED(buffer) ours = { 0 };
	SCOPED(buffer) wanted = { 0 };

	for (int bit = 0; bit <= 64; bit++) {
		unsigned long long value = bit ? UINT64_MAX >> (64 - bit) : 0;

		put_decimal(&ours, value, 10);
		put_hex(&ours, value, bit % 20);
		buffer_printf(&wanted, "%10llu%*llx", value, bit % 20, value);
	}
	assert_string_equal(buffer_text(&ours), buffer_text(&wanted));
}

TEST(no_odd_byte_of_a_name_escapes_notice)
{
	for (int byte = 1; byte < 256; byte++) {
		for (size_t at = 0, length = 1 + byte % 19; at < length; at++) {
			uint8_t name[20];

			memset(name, at & 1 ? ' ' : '~', sizeof(name));
			name[at] = byte;
			assert_int_equal(is_plain_ascii(name, length), byte >= ' ' && byte <= '~');
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(evidence_never_passes_for_a_measured_sample),
		cmocka_unit_test(a_branch_sample_shows_both_ends),
		cmocka_unit_test(a_branch_stack_has_three_forms),
		cmocka_unit_test(records_come_between_the_samples_by_time),
		cmocka_unit_test(numbers_are_put_as_printf_would),
		cmocka_unit_test(no_odd_byte_of_a_name_escapes_notice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
