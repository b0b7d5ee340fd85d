// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/ownership.h"

#include "arch/arch.h"
#include "tests/support/scenario.h"
#include "tests/support/unit.h"
#include "util/heap/heap_section.h"
#include "util/heap/ledger.h"
#include "util/heap/wrappers.h"
#include "util/machine/tracing_data.h"

#define OBJECT UINT64_C(0xffff888000001000)

enum {
	CHILD = SCENARIO_PID + 1,
	FIRST = 0x401000,
	SECOND = 0x402000,
};

struct opened {
	struct notes notes;
	struct recording recording;
	struct ownership *ownership;
};

static void open_path(struct opened *opened, const char *path)
{
	struct recording_options options = { .file.path = path,
					     .file.force = true,
					     .decoders = arch_aux_decoders };
	struct error err;

	assert_true(recording_open(&opened->recording, &options, &opened->notes, &err));
	opened->ownership = ownership_new(&opened->recording);
}

static void opened_fini(struct opened *opened)
{
	ownership_free(opened->ownership);
	recording_fini(&opened->recording);
	notes_fini(&opened->notes);
}

/* Who allocated what @pid, or for 0 the kernel, used at both times; or 0. */
static uint64_t caller_of(struct opened *opened, int32_t pid, uint64_t addr, uint64_t first_ns,
			  uint64_t last_ns)
{
	uint32_t owner =
		pid ? timeline_task(opened->recording.machine.timeline, pid, first_ns)->owner :
		      OWNER_KERNEL;
	struct allocation found;

	return ownership_find(opened->ownership, owner, addr, first_ns, last_ns, &found) ?
		       found.returns[0] :
		       0;
}

static void allocate(struct ledger *ledger, uint32_t image, uint64_t caller, uint64_t start,
		     uint64_t time_ns)
{
	uint32_t site = block_store_site(&ledger->store, BLOCK_MALLOC, &caller, 1);

	ledger_allocate(ledger,
			(struct heap_block){ start, 16, time_ns, .image = image, .site = site });
}

static void attach(struct scenario *s, struct ledger *ledger, uint32_t version)
{
	SCOPED(block_table) table = { 0 };
	SCOPED(buffer) body = { 0 };

	ledger_close(ledger, &table);
	heap_section_encode(&body, &table);
	writer_set_extension(scenario_writer(s), EXTENSION_HEAP, version, &body);
}

static void expect_family(struct opened *opened)
{
	assert_int_equal(caller_of(opened, CHILD, 0x1008, 300, 300), FIRST);
	assert_int_equal(caller_of(opened, SCENARIO_PID, 0x1008, 300, 300), SECOND);
	assert_int_equal(caller_of(opened, CHILD, 0x2008, 150, 150), FIRST);
	assert_int_equal(caller_of(opened, CHILD, 0x2008, 300, 300), 0);
	assert_int_equal(caller_of(opened, SCENARIO_PID, 0x2008, 300, 300), FIRST);
	assert_int_equal(caller_of(opened, SCENARIO_PID, 0x1008, 30, 140), FIRST);
	assert_int_equal(caller_of(opened, SCENARIO_PID, 0x1008, 110, 400), SECOND);
	assert_int_equal(caller_of(opened, CHILD, 0x1008, 600, 600), 0);
	assert_contains(ARRAY_LAST(&opened->notes.list)->text,
			"Process 101 has no allocation sites");
}

struct family {
	uint32_t parent, child;
};

static struct family fork_with_two_blocks(struct scenario *s, struct ledger *ledger)
{
	scenario_process(s, .name = "app");
	uint32_t parent = ledger_begin_image(ledger, (struct block_image){ SCENARIO_PID, 10 });

	allocate(ledger, parent, FIRST, 0x1000, 20);
	allocate(ledger, parent, FIRST, 0x2000, 20);
	scenario_fork(s, .pid = CHILD, .parent = SCENARIO_PID, .time_ns = 100);
	uint32_t child = ledger_begin_image(ledger, (struct block_image){ CHILD, 110, UINT64_MAX });

	return (struct family){ parent, child };
}

TEST(a_child_inherits_until_it_frees_or_executes)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED(ledger) ledger = { 0 };
	SCOPED(opened) opened = { 0 };
	struct family images = fork_with_two_blocks(&s, &ledger);

	ledger_free(&ledger, images.parent, 0x1000, 120);
	allocate(&ledger, images.parent, SECOND, 0x1000, 130);
	ledger_free(&ledger, images.child, 0x2000, 200);
	scenario_exec(&s, .pid = CHILD, .time_ns = 500);
	attach(&s, &ledger, HEAP_SECTION_VERSION);
	open_path(&opened, scenario_path(&s));

	expect_family(&opened);
}

TEST(without_a_time_a_child_has_only_addresses_that_never_changed_hands)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(ledger) ledger = { 0 };
	SCOPED(opened) opened = { 0 };
	struct family images = fork_with_two_blocks(&s, &ledger);

	ledger_free(&ledger, images.child, 0x1000, 200);
	allocate(&ledger, images.child, SECOND, 0x1000, 210);
	allocate(&ledger, images.child, SECOND, 0x3000, 220);
	attach(&s, &ledger, HEAP_SECTION_VERSION);
	open_path(&opened, scenario_path(&s));

	assert_int_equal(caller_of(&opened, CHILD, 0x1008, TIME_UNKNOWN, TIME_UNKNOWN), 0);
	assert_int_equal(caller_of(&opened, CHILD, 0x2008, TIME_UNKNOWN, TIME_UNKNOWN), FIRST);
	assert_int_equal(caller_of(&opened, CHILD, 0x3008, TIME_UNKNOWN, TIME_UNKNOWN), SECOND);
}

/* The tests run from the project's root. */
TEST(version_1_opens_whole)
{
	SCOPED(opened) opened = { 0 };

	open_path(&opened, "tests/formats/heap-1.data");
	expect_family(&opened);
}

TEST(a_later_version_is_a_warning)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(ledger) ledger = { 0 };
	SCOPED(opened) opened = { 0 };

	scenario_process(&s, .name = "app");
	allocate(&ledger, ledger_begin_image(&ledger, (struct block_image){ SCENARIO_PID, 10 }),
		 FIRST, 0x1000, 20);
	attach(&s, &ledger, HEAP_SECTION_VERSION + 1);
	open_path(&opened, scenario_path(&s));
	size_t notes = opened.notes.list.count;

	assert_int_equal(caller_of(&opened, SCENARIO_PID, 0x1000, 30, 30), 0);
	assert_int_equal(opened.notes.list.count, notes + 1);
}

static size_t add_tracepoint(struct scenario *s, struct tracing_data *data, struct arena *arena,
			     const char *name)
{
	size_t id = 1 + data->formats.count;
	const char *text = arena_printf(
		arena,
		"name: %s\nID: %zu\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
		"\tfield:unsigned long call_site;\toffset:8;\tsize:8;\tsigned:0;\n"
		"\tfield:const void * ptr;\toffset:16;\tsize:8;\tsigned:0;\n"
		"\tfield:size_t bytes_req;\toffset:24;\tsize:8;\tsigned:0;\n\n"
		"print fmt: \"ptr=%%p\", REC->ptr\n",
		name, id);

	ARRAY_PUSH(&data->formats,
		   (struct tracing_format){ "kmem", cursor_of(text, strlen(text), false) });
	return scenario_add_event(s,
				  (struct perf_event_attr){ .type = PERF_TYPE_TRACEPOINT,
							    .config = id,
							    .sample_type = PERF_SAMPLE_RAW },
				  arena_printf(arena, "kmem:%s", name));
}

static void trace(struct scenario *s, size_t event, uint64_t caller, uint64_t time_ns)
{
	const uint64_t raw[5] = { 0, caller, OBJECT, 40 };

	scenario_add_sample(
		s, event,
		(struct sample_record){ .time_ns = time_ns,
					.raw = cursor_of(raw, sizeof(raw) - 4, false) });
}

TEST(slab_objects_come_from_tracepoints_in_the_order_of_time)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(arena) arena = { 0 };
	SCOPED(tracing_data) data = { 0 };
	SCOPED(buffer) body = { 0 };
	SCOPED(opened) opened = { 0 };
	size_t kmalloc = add_tracepoint(&s, &data, &arena, "kmalloc");
	size_t kfree = add_tracepoint(&s, &data, &arena, "kfree");

	trace(&s, kmalloc, FIRST, 100);
	trace(&s, kmalloc, SECOND, 300);
	trace(&s, kfree, 0, 200);
	tracing_data_encode(&body, &data);
	writer_set_feature(scenario_writer(&s), FEATURE_TRACING_DATA, &body);
	open_path(&opened, scenario_path(&s));

	assert_int_equal(caller_of(&opened, 0, OBJECT + 39, 150, 150), FIRST);
	assert_int_equal(caller_of(&opened, 0, OBJECT + 40, 150, 150), 0);
	assert_int_equal(caller_of(&opened, 0, OBJECT, 250, 250), 0);
	assert_int_equal(caller_of(&opened, 0, OBJECT, 350, 350), SECOND);
}

TEST(wrappers_are_told_from_the_users_code)
{
	assert_true(wrappers_include("operator new(unsigned long)", NULL, NULL));
	assert_true(
		wrappers_include("void std::vector<a, b>::_M_realloc_insert<a>(a&&)", NULL, NULL));
	assert_true(
		wrappers_include("<alloc::vec::Vec<T> as core::clone::Clone>::clone", NULL, NULL));
	assert_true(wrappers_include("allocate", "/usr/include/c++/12/bits/new_allocator.h", NULL));
	assert_true(wrappers_include(NULL, NULL, "/usr/lib/libc.so.6"));
	assert_false(wrappers_include("std::vector<int> make<int>(std::string)", NULL, NULL));
	assert_false(wrappers_include("core::Pool::Pool()", "/src/core/pool.cc", "/bin/app"));
	assert_false(wrappers_include("operator<<(std::ostream&, Row const&)", NULL, NULL));
	assert_false(wrappers_include(NULL, NULL, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_child_inherits_until_it_frees_or_executes),
		cmocka_unit_test(
			without_a_time_a_child_has_only_addresses_that_never_changed_hands),
		cmocka_unit_test(version_1_opens_whole),
		cmocka_unit_test(a_later_version_is_a_warning),
		cmocka_unit_test(slab_objects_come_from_tracepoints_in_the_order_of_time),
		cmocka_unit_test(wrappers_are_told_from_the_users_code),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
