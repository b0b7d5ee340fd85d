// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include <math.h>

#include "tests/support/captured.h"
#include "ui/format/html.h"
#include "ui/format/phrases.h"
#include "ui/format/table_csv.h"
#include "ui/format/table_json.h"
#include "ui/format/table_text.h"
#include "ui/tui/row_order.h"
#include "util/base/scoped.h"

static const struct column columns[] = {
	{ "name", "Name", .left_aligned = true },
	{ "loads", "Loads", "Samples" },
	{ "share", "Share", "Samples" },
};

static struct cell small_cell(const struct table *table UNUSED, size_t row, size_t column,
			      struct arena *arena UNUSED)
{
	const struct cell cells[][3] = {
		{ cell_text("計数"), cell_count(12), cell_share(0.5) },
		{ cell_text("a\033b"), cell_hex(255), cell_text(NULL) },
	};

	return cells[row][column];
}

static const struct table small_table = { "rows", NULL, columns, 3, 2, small_cell };
static const struct table_set small_set = { NULL, &small_table, 1 };

TEST(json_nests_and_keeps_extreme_numbers)
{
	SCOPED(captured) out = { 0 };
	struct json json = { captured_start(&out) };

	json_begin_object(&json, NULL);
	json_begin_array(&json, "a");
	json_i64(&json, NULL, INT64_MIN);
	json_u64(&json, NULL, UINT64_MAX);
	json_double(&json, NULL, NAN);
	json_end_array(&json);
	json_hex(&json, "b", 0x7f00);
	json_end_object(&json);
	json_bool(&json, NULL, true);
	assert_string_equal(captured_text(&out), "{\"a\": [-9223372036854775808, "
						 "18446744073709551615, null], \"b\": \"0x7f00\"}\n"
						 "true\n");
}

TEST(json_is_valid_utf8_and_harmless_whatever_the_name)
{
	SCOPED(captured) out = { 0 };
	struct json json = { captured_start(&out) };

	json_string(&json, NULL, "\"\\\n\177é\xc2\x9b\xff\xed\xa0\x80\xe2\x82");
	assert_string_equal(captured_text(&out), "\"\\\"\\\\\\u000a\\u007fé\\u009b"
						 "\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\"\n");
}

TEST(csv_cells_cannot_become_formulas)
{
	static const char *const cases[][2] = {
		{ "=1+1", "'=1+1" },	    { " +x", "' +x" },	     { "-2", "'-2" },
		{ "@A1", "'@A1" },	    { "\t=x", "\\x09=x" },   { "a;=b", "\"a;'=b\"" },
		{ "a,\"b", "\"a,\"\"b\"" }, { "a\n=b", "a\\x0a=b" }, { "a-b", "a-b" },
	};
	SCOPED(captured) out = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		csv_text(&(struct csv){ captured_start(&out) }, cases[i][0]);
		assert_string_equal(captured_text(&out), cases[i][1]);
	}
}

TEST(markup_in_a_name_stays_text)
{
	SCOPED(captured) out = { 0 };

	html_element(captured_start(&out), "p class=\"x\"", "<b a='1'>\"&\xff");
	assert_string_equal(captured_text(&out),
			    "<p class=\"x\">&#60;b a=&#39;1&#39;&#62;&#34;&#38;\\xff</p>");
}

TEST(one_table_in_three_formats)
{
	SCOPED(captured) out = { 0 };

	table_set_print(&(struct printer){ captured_start(&out) }, &small_set);
	assert_string_equal(captured_text(&out), "        Samples -----\n"
						 "Name    Loads   Share\n"
						 "計数       12  50.00%\n"
						 "a\\x1bb   0xff       -\n");
	table_set_write_csv(captured_start(&out), &small_set);
	assert_string_equal(captured_text(&out), "name,loads,share\n計数,12,0.5\na\\x1bb,0xff,\n");
	table_set_write_json(captured_start(&out), &small_set);
	assert_contains(captured_text(&out),
			"{\"name\": \"a\\u001bb\", \"loads\": \"0xff\", \"share\": null}");
}

TEST(wide_characters_are_never_split)
{
	SCOPED(captured) out = { 0 };
	SCOPED(sheet) sheet = { 14 };

	sheet_left(&sheet, STYLE_PLAIN, "計数計数計数", 7);
	sheet_add(&sheet, STYLE_PLAIN, "|");
	sheet_end_row(&sheet);
	sheet_add(&sheet, STYLE_PLAIN, "A: ");
	sheet_wrap(&sheet, STYLE_PLAIN, "one two three 計数計数計数");
	printer_flush(&(struct printer){ captured_start(&out) }, &sheet);
	assert_string_equal(captured_text(&out),
			    "計数.. |\nA: one two\n   three\n   計数計数計\n   数\n");
}

TEST(long_names_lose_their_arguments_first)
{
	SCOPED(arena) arena = { 0 };

	assert_string_equal(words_short_name(&arena, "pool<map<a, b> >::run(int)", 20),
			    "pool<>::run()");
	assert_string_equal(words_short_name(&arena, "RAM (1 hop)", 5), "RAM (1 hop)");
	assert_string_equal(words_short_name(&arena, "class a::b::queue<c::d>::pop", 18),
			    "class queue<>::pop");
	assert_string_equal(words_short_name(&arena, "f(int)", 20), "f(int)");
	assert_string_equal(words_short_name(&arena, "a::operator<(b)", 5), "a::operator<(b)");
	assert_string_equal(words_short_name(&arena, "(anonymous namespace)::f(int)", 9), "f()");
}

static struct cell numbered_cell(const struct table *table UNUSED, size_t row, size_t column,
				 struct arena *arena)
{
	return column ? cell_count(row % 7) : cell_text(arena_printf(arena, "Row%zu.", row));
}

static void finish(struct row_order *order)
{
	for (row_order_restart(order); !row_order_is_done(order);)
		row_order_work(order);
}

TEST(sorting_keeps_ties_in_rank_and_filters_ignore_case)
{
	const struct table table = { "rows", NULL, columns, 2, 1001, numbered_cell };
	SCOPED(row_order) order = { &table, .sorted = true, .descending = true, .column = 1 };

	finish(&order);
	assert_int_equal(row_order_count(&order), 1001);
	for (size_t i = 0; i < 1001; i++)
		assert_int_equal(row_order_at(&order, i), 6 - i / 143 + i % 143 * 7);
	order.filter = xstrdup("rOW99");
	finish(&order);
	assert_int_equal(row_order_count(&order), 11);
	assert_int_equal(row_order_at(&order, 0), 993);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_nests_and_keeps_extreme_numbers),
		cmocka_unit_test(json_is_valid_utf8_and_harmless_whatever_the_name),
		cmocka_unit_test(csv_cells_cannot_become_formulas),
		cmocka_unit_test(markup_in_a_name_stays_text),
		cmocka_unit_test(one_table_in_three_formats),
		cmocka_unit_test(wide_characters_are_never_split),
		cmocka_unit_test(long_names_lose_their_arguments_first),
		cmocka_unit_test(sorting_keeps_ties_in_rank_and_filters_ignore_case),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
