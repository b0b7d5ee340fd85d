// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/callers/caller_tree.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>

#include "arch/arch.h"
#include "tests/support/scanned.h"
#include "tests/support/unit.h"
#include "util/analysis/callers/own_callers.h"
#include "util/base/file.h"

#define CODE(offset) (SCENARIO_CODE + (offset))
#define KERNEL UINT64_C(0xffffffff81000000)
#define CALLERS(...) .callers = ((const uint64_t[]){ __VA_ARGS__, 0 })

static uint64_t one_group(void *context UNUSED, unsigned worker UNUSED,
			  const struct mem_sample *sample UNUSED)
{
	return 5;
}

static void describe(struct buffer *text, const struct caller *caller)
{
	buffer_printf(text, "(%" PRIu64 " %s", caller->samples,
		      caller->symbol ? caller->symbol : "*");
	for (size_t i = 0; i < caller->caller_count; i++)
		describe(text, &caller->callers[i]);
	buffer_add_u8(text, ')');
}

static void expect_tree(struct scenario *s, size_t max_depth, const char *expected)
{
	SCOPED(scanned) opened = { 0 };
	SCOPED(call_paths) paths = { 0 };
	SCOPED(arena) arena = { 0 };
	SCOPED(buffer) text = { 0 };
	struct call_grouping grouping = { one_group, NULL, max_depth };
	struct error err;

	scanned_read(&opened, s);
	struct symbols *symbols = symbols_new(&opened.recording.machine,
					      &(struct symbol_options){ 0 }, &opened.notes);

	assert_true(call_paths_collect(&paths, &opened.recording, &grouping, &err));
	assert_null(caller_tree_build(&paths, 6, symbols, &arena));
	describe(&text, caller_tree_build(&paths, 5, symbols, &arena));
	symbols_free(symbols);
	assert_string_equal(buffer_text(&text), expected);
}

TEST(paths_merge_from_the_access_outwards_and_name_the_call)
{
	SCOPED(scenario) s = { .more_fields = PERF_SAMPLE_CALLCHAIN };

	scenario_process(&s);
	scenario_load(&s, .ip = CODE(0x10), CALLERS(CODE(0x21), CODE(0x41)));
	scenario_load(&s, .ip = CODE(0x10), CALLERS(CODE(0x31), CODE(0x41)), .count = 2);
	scenario_store(&s, .ip = CODE(0x10), CALLERS(CODE(0x31), CODE(0x51)));
	expect_tree(&s, 0,
		    "(4 app+0x10(3 app+0x30(2 app+0x40)(1 app+0x50))(1 app+0x20(1 app+0x40)))");
	expect_tree(&s, 2, "(4 app+0x10(3 app+0x30)(1 app+0x20))");
}

TEST(several_functions_hang_from_a_root_without_a_name)
{
	SCOPED(scenario) s = { .more_fields = PERF_SAMPLE_CALLCHAIN };

	scenario_process(&s);
	scenario_load(&s, .ip = CODE(0x10));
	scenario_load(&s, .ip = KERNEL, CALLERS(CODE(0x20), CODE(0x31)), .count = 2);
	expect_tree(&s, 0, "(3 *(2 0xffffffff81000000(2 app+0x20(2 app+0x30)))(1 app+0x10))");
}

static void add_chain(struct scenario *s, uint64_t ip, const uint64_t *chain, size_t size)
{
	scenario_add_sample(s, 0,
			    (struct sample_record){ .ip = ip,
						    .pid = SCENARIO_PID,
						    .tid = SCENARIO_PID,
						    .time_ns = 1000,
						    .callchain = cursor_of(chain, size, false) });
}

TEST(an_interrupt_that_came_late_adds_no_callers)
{
	SCOPED(scenario) s = { .more_fields = PERF_SAMPLE_CALLCHAIN };
	const uint64_t chain[] = { PERF_CONTEXT_KERNEL, KERNEL,	    PERF_CONTEXT_USER,
				   CODE(0x14),		CODE(0x21), 0 };

	scenario_process(&s);
	add_chain(&s, CODE(0x10), chain, sizeof(chain));
	expect_tree(&s, 0, "(1 app+0x10(1 app+0x20))");
}

TEST(a_deferred_chain_is_completed_by_its_later_record)
{
	SCOPED(scenario) s = { .more_fields = PERF_SAMPLE_CALLCHAIN };
	const uint64_t answered[] = { PERF_CONTEXT_KERNEL, KERNEL, -640, 77 };
	const uint64_t unanswered[] = { PERF_CONTEXT_KERNEL, KERNEL, -640, 78 };
	const uint64_t later[] = { 77, 2, CODE(0x20), CODE(0x31) };

	scenario_process(&s);
	add_chain(&s, KERNEL, answered, sizeof(answered));
	add_chain(&s, KERNEL, unanswered, sizeof(unanswered));
	scenario_record(&s, .type = 22, .body = later, .size = sizeof(later), .time_ns = 2000);
	expect_tree(&s, 0, "(2 0xffffffff81000000(1 app+0x20(1 app+0x30)))");
}

#define ARM64_LIBRARY "/usr/aarch64-linux-gnu/lib/libc.so.6"
#define LIBRARY_BASE UINT64_C(0x7e0000000000)

/*
 * A sample on the first instruction of a library's function, whose return address is still in the
 * link register, so that the chain of frame pointers skips it. Returns the own call, or 0.
 */
static uint64_t own_call_of_leaf(bool has_link_register)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED_CLOSE int fd = open(ARM64_LIBRARY, O_RDONLY);
	Elf64_Ehdr header = { 0 };

	assert_true(file_read_at(fd, &header, sizeof(header), 0));
	uint64_t link = CODE(0x21), ip = LIBRARY_BASE + header.e_entry;
	const uint64_t chain[] = { PERF_CONTEXT_USER, ip, CODE(0x41) };
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN |
						       PERF_SAMPLE_REGS_USER,
					.sample_regs_user = 1 << 30 };
	size_t event = scenario_add_event(&s, attr, "cpu-clock");

	scenario_process(&s);
	scenario_mmap(&s, .start = LIBRARY_BASE, .size = 1 << 20, .path = ARM64_LIBRARY,
		      .executable = true);
	scenario_add_sample(&s, event,
			    (struct sample_record){
				    .ip = ip,
				    .pid = SCENARIO_PID,
				    .tid = SCENARIO_PID,
				    .time_ns = 1000,
				    .callchain = cursor_of(chain, sizeof(chain), false),
				    .user_regs_abi = has_link_register ? PERF_SAMPLE_REGS_ABI_64 :
									 PERF_SAMPLE_REGS_ABI_NONE,
				    .user_regs = cursor_of(
					    &link, has_link_register ? sizeof(link) : 0, false) });

	SCOPED(scanned) opened = { 0 };
	SCOPED(call_paths) paths = { 0 };
	struct error err;

	scanned_read(&opened, &s);
	struct symbols *symbols =
		symbols_new(&opened.recording.machine,
			    &(struct symbol_options){ .instruction_sets = arch_instruction_sets },
			    &opened.notes);
	struct own_callers callers = { &opened.recording.machine, symbols };

	assert_true(call_paths_collect(&paths, &opened.recording,
				       &(struct call_grouping){ one_group, .symbols = symbols },
				       &err));
	uint64_t call = own_callers_find(&callers, &paths, call_paths_first(&paths, 5)).call;

	own_callers_fini(&callers);
	symbols_free(symbols);
	return call;
}

TEST(a_caller_that_frame_pointers_skip_comes_from_the_link_register_or_stays_unknown)
{
	assert_int_equal(own_call_of_leaf(true), CODE(0x20));
	assert_int_equal(own_call_of_leaf(false), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_merge_from_the_access_outwards_and_name_the_call),
		cmocka_unit_test(several_functions_hang_from_a_root_without_a_name),
		cmocka_unit_test(an_interrupt_that_came_late_adds_no_callers),
		cmocka_unit_test(a_deferred_chain_is_completed_by_its_later_record),
		cmocka_unit_test(
			a_caller_that_frame_pointers_skip_comes_from_the_link_register_or_stays_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
