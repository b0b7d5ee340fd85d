// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/patch.h"

#include "tests/support/unit.h"
#include "util/base/scoped.h"

#define TEXT "struct s {\n  long a;\n  long b;\n};\nlong c;\n"

static const struct source_text file = { "s.c", TEXT, sizeof(TEXT) - 1 };
static const struct syntax_node record = { .end = 32, .file = &file };

/* Aligns what starts at @offset, and includes a header as every such patch does. */
static struct patch aligning(uint32_t offset)
{
	struct patch patch = { 0 };

	patch_edit(&patch, &file, offset, offset, 0, "alignas(64) ");
	patch_edit(&patch, &file, 0, 0, 0, "#include <stdalign.h>\n");
	if (offset < record.end)
		ARRAY_PUSH(&patch.replanned, &record);
	return patch;
}

TEST(findings_share_what_they_both_need_and_do_not_mix_plans)
{
	SCOPED(patch) all = { 0 };
	SCOPED(patch) first = aligning(13);
	SCOPED(patch) second = aligning(23);
	SCOPED(patch) variable = aligning(34);
	SCOPED(buffer) diff = { 0 };

	assert_true(patch_merge(&all, &second));
	assert_true(patch_merge(&all, &second));
	assert_false(patch_merge(&all, &first));
	assert_true(patch_merge(&all, &variable));
	patch_write(&all, &diff);
	assert_string_equal(buffer_text(&diff),
			    "--- a/s.c\n+++ b/s.c\n@@ -1,5 +1,6 @@\n"
			    "+#include <stdalign.h>\n struct s {\n   long a;\n-  long b;\n"
			    "+  alignas(64) long b;\n };\n-long c;\n+alignas(64) long c;\n");
}

TEST(a_later_hunk_counts_the_lines_that_were_added_before_it)
{
	const struct source_text digits = { "n", "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n", 20 };
	SCOPED(patch) patch = { 0 };
	SCOPED(buffer) diff = { 0 };

	patch_edit(&patch, &digits, 0, 0, 0, "a\nb\n");
	patch_edit(&patch, &digits, 18, 19, 0, "z");
	patch_write(&patch, &diff);
	assert_string_equal(buffer_text(&diff),
			    "--- a/n\n+++ b/n\n@@ -1,3 +1,5 @@\n+a\n+b\n 0\n 1\n 2\n"
			    "@@ -7,4 +9,4 @@\n 6\n 7\n 8\n-9\n+z\n");
}

TEST(edits_that_overlap_are_refused)
{
	SCOPED(patch) patch = { 0 };

	patch_edit(&patch, &file, 34, 38, 0, "int");
	patch_edit(&patch, &file, 38, 38, 0, " *");
	assert_true(patch_is_consistent(&patch));
	patch_edit(&patch, &file, 36, 40, 0, "short");
	assert_false(patch_is_consistent(&patch));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(findings_share_what_they_both_need_and_do_not_mix_plans),
		cmocka_unit_test(a_later_hunk_counts_the_lines_that_were_added_before_it),
		cmocka_unit_test(edits_that_overlap_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
