// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/function_pairs.h"

#include <inttypes.h>

#include "tests/support/scanned.h"
#include "tests/support/unit.h"
#include "util/analysis/findings/findings_source.h"

#define ON_THREAD(number) .tid = SCENARIO_PID + (number), .cpu = (number)
#define AT(code, data) .ip = SCENARIO_CODE + (code), .addr = SCENARIO_HEAP + (data)

static void expect_pairs(struct scenario *s, const char *expected)
{
	SCOPED(scanned) scanned = { 0 };
	SCOPED(arena) arena = { 0 };
	SCOPED(buffer) text = { 0 };
	struct contention contention = { 0 };
	struct findings_source source;
	struct error err;

	scanned_read(&scanned, s);
	struct symbols *symbols = symbols_new(&scanned.recording.machine,
					      &(struct symbol_options){ 0 }, &scanned.notes);

	assert_true(contention_find(&contention, &scanned.recording, symbols,
				    &(struct contention_options){ .show_all = true }, &err));
	findings_source_init(&source, &contention);
	struct function_pairs pairs = function_pairs_build(&contention, &arena);

	for (const struct function_pair *pair = pairs.items; pair < pairs.items + pairs.count;
	     pair++)
		buffer_printf(&text, "[%s %s %" PRIu64 " on %zu]", pair->writer, pair->reader,
			      pair->samples, pair->line_count);
	findings_source_fini(&source);
	contention_fini(&contention);
	symbols_free(symbols);
	assert_string_equal(buffer_text(&text), expected);
}

static void start_threads(struct scenario *s)
{
	scenario_process(s);
	scenario_fork(s, ON_THREAD(1));
	scenario_fork(s, ON_THREAD(2));
}

TEST(a_reader_is_split_among_the_writers_of_other_threads)
{
	SCOPED(scenario) s = { 0 };

	start_threads(&s);
	scenario_store(&s, AT(0xa, 0), ON_THREAD(0), .count = 30);
	scenario_store(&s, AT(0xb, 8), ON_THREAD(1), .count = 10);
	scenario_load(&s, AT(0xc, 16), ON_THREAD(2), .from = FROM_PEER, .count = 100);
	expect_pairs(&s, "[app+0xa app+0xc 75 on 1][app+0xb app+0xa 30 on 1]"
			 "[app+0xb app+0xc 25 on 1][app+0xa app+0xb 10 on 1]");
}

TEST(lines_add_up_and_a_thread_does_not_disturb_itself)
{
	SCOPED(scenario) s = { 0 };

	start_threads(&s);
	for (uint64_t line = 0; line <= 4096; line += 4096) {
		scenario_store(&s, AT(0xa, line), ON_THREAD(0), .count = 5);
		scenario_load(&s, AT(0xb, line), ON_THREAD(0), .count = 50);
		scenario_load(&s, AT(0xc, line + 8), ON_THREAD(1), .from = FROM_PEER, .count = 20);
	}
	scenario_store(&s, AT(0xd, 8192), ON_THREAD(2), .count = 9);
	expect_pairs(&s, "[app+0xa app+0xc 40 on 2]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reader_is_split_among_the_writers_of_other_threads),
		cmocka_unit_test(lines_add_up_and_a_thread_does_not_disturb_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
