// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>

#include "tests/support/unit.h"
#include "util/base/buffer.h"
#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/base/word_list.h"
#include "util/sample/time_ranges.h"

static void expect_words(const char *typed, const char *expected)
{
	SCOPED(word_list) list = { 0 };
	SCOPED(buffer) text = { 0 };

	word_list_split(&list, typed);
	ARRAY_FOR_EACH(word, &list.words)
		buffer_printf(&text, "[%s]", *word);
	assert_string_equal(buffer_text(&text), expected);
}

TEST(lists_forgive_spaces_and_stray_commas)
{
	expect_words(" a, b ,,c d,", "[a][b][c d]");
	expect_words(" , ", "");
}

TEST(a_comma_in_brackets_belongs_to_its_name)
{
	expect_words("map<int, int>::at,f(int, long),g", "[map<int, int>::at][f(int, long)][g]");
	expect_words("operator<,main", "[operator<][main]");
}

/* The samples run from 1000 to 2000 ns. An open end is shown as nothing. */
static void expect_ranges(const char *typed, const char *expected)
{
	SCOPED(time_ranges) ranges = { 0 };
	SCOPED(buffer) text = { 0 };
	struct error err;

	assert_true(time_ranges_parse(&ranges, typed, &err));
	time_ranges_anchor(&ranges, 1000, 2000);
	ARRAY_FOR_EACH(range, &ranges.list)
		buffer_printf(&text, "[%" PRIu64 " %.0" PRIu64 "]", range->first_ns,
			      range->last_ns < UINT64_MAX - 1 ? range->last_ns : 0);
	assert_string_equal(buffer_text(&text), expected);
}

TEST(times_in_seconds_keep_every_nanosecond)
{
	expect_ranges("1234567.000000001,1234567.5", "[1234567000000001 1234567500000000]");
	expect_ranges(",.5", "[0 500000000]");
	expect_ranges("2,", "[2000000000 ]");
	expect_ranges(" 1 , 2  3, ", "[1000000000 2000000000][3000000000 ]");
	expect_ranges("5, 1,2", "[5000000000 ][1000000000 2000000000]");
}

TEST(slices_do_not_overlap_and_the_last_holds_the_last_sample)
{
	expect_ranges("10%/1,10%/2", "[1000 1099][1100 1199]");
	expect_ranges("10%/10", "[1900 2000]");
	expect_ranges("0%-10%, 30% - 40%,", "[1000 1099][1300 1399]");
	expect_ranges("12.5%", "[1000 1124]");
}

TEST(bad_times_are_refused)
{
	static const char *const bad[] = {
		"",	 "5",	    "2,1",     "1,2,3",	  "a,b",     "1.0000000001,2", "-1,2",
		"10%/0", "10%/11",  "10%/1.5", "50%-40%", "0%-101%", "99999999999,",   "10%-",
		"0%",	 "1,2 10%",
	};

	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		SCOPED(time_ranges) ranges = { 0 };
		struct error err;

		if (time_ranges_parse(&ranges, bad[i], &err))
			fail_msg("'%s' was accepted", bad[i]);
	}
}

TEST(the_sign_of_an_operator_is_no_bracket)
{
	expect_words("a::operator<<,a::operator>>", "[a::operator<<][a::operator>>]");
	expect_words("map<int, int>::operator<,g", "[map<int, int>::operator<][g]");
	expect_words("operator< <int, long>,g", "[operator< <int, long>][g]");
	expect_words("my_operator<int, long>,g", "[my_operator<int, long>][g]");
}

TEST(a_list_in_a_file_gives_its_lines_or_the_reason_why_not)
{
	char path[] = "/tmp/memprof-list-XXXXXX";
	SCOPED_CLOSE int fd = mkstemp(path);
	SCOPED_FREE char *typed = xasprintf("first,file://%s", path);
	SCOPED(word_list) list = { 0 };
	struct error err;

	assert_true(dprintf(fd, " a, b \n\nlast\r\n") > 0);
	bool parsed = word_list_parse(&list, typed, &err);

	unlink(path);
	assert_true(parsed);
	assert_int_equal(list.words.count, 3);
	assert_string_equal(list.words.items[1], "a, b");
	assert_string_equal(list.words.items[2], "last");
	assert_false(word_list_parse(&list, typed, &err));
	assert_contains(err.text, "No such file");
	assert_false(word_list_parse(&list, "file:///", &err));
	assert_contains(err.text, "not a regular file");
}

static bool parse_saved(struct word_list *list, const char *bytes, size_t size, struct error *err)
{
	SCOPED_CLOSE int fd = file_open_temporary(err);
	SCOPED_FREE char *typed = xasprintf("file:///proc/self/fd/%d", fd);

	assert_true(file_write_all(fd, bytes, size));
	return word_list_parse(list, typed, err);
}

TEST(a_list_reads_the_same_however_it_was_saved_or_says_why_not)
{
	static const char *const forms[] = { "\357\273\277one\r\ntwo\r\n", "one\rtwo\r" };
	static const char utf16[] = "\377\376o\0n\0e\0";
	struct error err;

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		SCOPED(word_list) list = { 0 };

		assert_true(parse_saved(&list, forms[i], strlen(forms[i]), &err));
		assert_int_equal(list.words.count, 2);
		assert_string_equal(list.words.items[0], "one");
		assert_string_equal(list.words.items[1], "two");
	}
	assert_false(parse_saved(&(struct word_list){ 0 }, utf16, sizeof(utf16) - 1, &err));
	assert_contains(err.text, "UTF-16");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_forgive_spaces_and_stray_commas),
		cmocka_unit_test(a_comma_in_brackets_belongs_to_its_name),
		cmocka_unit_test(times_in_seconds_keep_every_nanosecond),
		cmocka_unit_test(slices_do_not_overlap_and_the_last_holds_the_last_sample),
		cmocka_unit_test(bad_times_are_refused),
		cmocka_unit_test(the_sign_of_an_operator_is_no_bracket),
		cmocka_unit_test(a_list_in_a_file_gives_its_lines_or_the_reason_why_not),
		cmocka_unit_test(a_list_reads_the_same_however_it_was_saved_or_says_why_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
