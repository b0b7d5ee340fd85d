// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "tests/support/captured.h"
#include "ui/c2c/findings_text.h"
#include "ui/format/callers_text.h"
#include "util/base/scoped.h"

static const struct thread_use first = { 811, 812, "worker", 300, .writes = true };
static const struct thread_use second = { 811, 813, "worker", 310, .writes = true };
static const struct thread_use reader = { 811, 813, "worker", 310, .reads = true };

/* Two threads that count into neighbouring elements. A test changes what it is about. */
struct example {
	struct line_access accesses[40];
	size_t access_count;
	struct line_object object;
	struct line_member members[3];
	struct line_summary line;
	struct captured out;
};

static void example_fini(struct example *example)
{
	captured_fini(&example->out);
}

static struct line_access store(uint32_t offset, const char *data, const struct thread_use *by)
{
	return (struct line_access){ offset,
				     8,
				     .data = data,
				     .symbol = "handle_request",
				     .srcline = "server.c:88",
				     .stores = by->samples,
				     .writes = by->writes,
				     .threads = by,
				     .thread_count = 1 };
}

static struct example two_counters(void)
{
	return (struct example){
		{ store(0, "worker_stats[0].hits", &first),
		  store(16, "worker_stats[1].hits", &second) },
		2,
		{ OBJECT_GLOBAL, "worker_stats", .declaration = "struct stats worker_stats[4]",
		  .declared_at = "server.c:31", .size = 64 },
		{ { 0, 8, "worker_stats[0].hits" },
		  { 8, 8, "worker_stats[0].misses" },
		  { 16, 8, "worker_stats[1].hits" } },
		{ 0x4040, VERDICT_FALSE_SHARING, EVIDENCE_INFERRED, 610, 0.61, 540, 610, 0.61,
		  .finding = 1, .thread_count = 2, .cpu_count = 2 },
	};
}

static void give_detail(void *context, size_t line UNUSED, struct arena *arena UNUSED,
			struct line_detail *out)
{
	struct example *example = context;

	*out = (struct line_detail){
		.accesses = example->accesses,
		.access_count = example->access_count,
		.data = { &example->object, 1, example->members, COUNT_OF(example->members) },
		.advice = "give each element its own line.",
	};
}

static const char *text_of(struct example *example, struct finding_extras extras)
{
	const struct findings findings = {
		.source = SOURCE_SOFT,
		.line_size = 64,
		.summary.classes[CLASS_STORE_UNKNOWN] = 1000,
		.lines = &example->line,
		.line_count = 1,
		.list = &(struct finding){ "key", &example->line, &(size_t){ 0 }, 1 },
		.finding_count = 1,
		.list_count = 1,
		.queries = &(struct findings_queries){ give_detail },
		.context = example,
	};

	findings_print(&(struct printer){ captured_start(&example->out) }, &findings, 10, extras);
	return captured_text(&example->out);
}

TEST(a_finding_reads_as_documented)
{
	SCOPED(example) example = two_counters();

	assert_contains(
		text_of(&example, (struct finding_extras){ 0 }),
		"1. FALSE SHARING   61% of samples   2 threads on 2 CPUs   inferred from timing\n"
		"   struct stats worker_stats[4]   (global, server.c:31)\n"
		"\n"
		"   bytes  0-7    worker_stats[0].hits   written by thread 812   handle_request   server.c:88\n"
		"   bytes 16-23   worker_stats[1].hits   written by thread 813   handle_request   server.c:88\n"
		"\n"
		"   Fix: give each element its own line.\n");
}

TEST(the_picture_has_a_row_for_each_thread_under_the_members)
{
	SCOPED(example) example = two_counters();

	example.accesses[1] = store(16, "worker_stats[1].hits", &reader);
	assert_contains(
		text_of(&example, (struct finding_extras){ .picture = true }),
		"               [0].hits        [1].hits\n"
		"   thread      +-------+-------+-------\n"
		"   812 worker  WWWWWWWW........................................................\n"
		"   813 worker  ................rrrrrrrr........................................\n"
		"   byte        0       8       16      24      32      40      48      56\n");
}

TEST(a_bystander_neither_lengthens_the_names_nor_loses_its_own)
{
	SCOPED(example) example = two_counters();

	example.members[1].name = "worker_stats2";
	assert_contains(text_of(&example, (struct finding_extras){ .picture = true }),
			"  [0].hits        [1].hits\n");
	example.members[1] = example.members[2];
	example.members[2] = (struct line_member){ 32, 8, "worker_stats2" };
	assert_contains(text_of(&example, (struct finding_extras){ .picture = true }),
			"[1].hits        worker_stats2\n");
}

TEST(assumed_sizes_and_thin_evidence_are_owned_up_to)
{
	SCOPED(example) example = two_counters();

	assert_null(strstr(text_of(&example, (struct finding_extras){ 0 }), "That is few"));
	example.accesses[0].size_origin = SIZE_ASSUMED;
	example.line.support = 3;
	const char *text = text_of(&example, (struct finding_extras){ .picture = true });

	assert_contains(text, "bytes  0-7? ");
	assert_contains(text, "W???????.");
	assert_contains(text, "marked ?");
	assert_contains(text, "That is few");
}

TEST(long_names_keep_to_100_columns_and_to_their_telling_end)
{
	SCOPED(example) example = two_counters();
	SCOPED_FREE char *name = xasprintf("table[%0200d].hits", 7);

	example.accesses[0].data = example.accesses[0].symbol = example.object.declaration = name;
	const char *text = text_of(&example, (struct finding_extras){ 0 });

	assert_contains(text, "07].hits");
	assert_contains(text, "server.c:88");
	for (; *text; text += strcspn(text, "\n") + 1)
		assert_in_range(strcspn(text, "\n"), 0, 100);
}

TEST(a_rare_writer_is_not_crowded_out_by_readers)
{
	SCOPED(example) example = two_counters();

	for (example.access_count = 0; example.access_count < 39; example.access_count++)
		example.accesses[example.access_count] = store(example.access_count, "x", &reader);
	example.accesses[example.access_count++] = store(56, "culprit", &first);
	const char *text = text_of(&example, (struct finding_extras){ 0 });

	assert_contains(text, "culprit");
	assert_contains(text, "and 24 more");
}

TEST(callers_fold_and_unfold)
{
	const struct caller outer = { "main", "a.c:1", 90, .ticks = 90 };
	const struct caller callers[] = { { "serve", "a.c:2", 98, &outer, 1, 98 },
					  { "rare", NULL, 2, .ticks = 2 } };
	const struct caller root = { "count", NULL, 100, callers, 2, 100 };
	SCOPED(captured) out = { 0 };
	SCOPED(caller_folds) folds = { 0 };
	SCOPED(sheet) sheet = { 80 };

	callers_draw(&sheet, 0, &root, &folds);
	printer_flush(&(struct printer){ captured_start(&out) }, &sheet);
	assert_string_equal(captured_text(&out),
			    "  98% v serve  a.c:2\n  90%     main  a.c:1\n 2.0%   rare\n");
	caller_folds_flip(&folds, 0);
	callers_draw(&sheet, 0, &root, &folds);
	printer_flush(&(struct printer){ captured_start(&out) }, &sheet);
	assert_string_equal(captured_text(&out), "  98% > serve  a.c:2\n 2.0%   rare\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finding_reads_as_documented),
		cmocka_unit_test(the_picture_has_a_row_for_each_thread_under_the_members),
		cmocka_unit_test(a_bystander_neither_lengthens_the_names_nor_loses_its_own),
		cmocka_unit_test(assumed_sizes_and_thin_evidence_are_owned_up_to),
		cmocka_unit_test(long_names_keep_to_100_columns_and_to_their_telling_end),
		cmocka_unit_test(a_rare_writer_is_not_crowded_out_by_readers),
		cmocka_unit_test(callers_fold_and_unfold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
