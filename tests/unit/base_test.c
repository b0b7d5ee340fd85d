// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include <errno.h>
#include <stdatomic.h>

#include "util/base/id_set.h"
#include "util/base/intern.h"
#include "util/base/notes.h"
#include "util/base/relay.h"
#include "util/base/scoped.h"
#include "util/base/suggest.h"
#include "util/base/workers.h"

TEST(cursor_swaps_and_remembers_an_overrun)
{
	struct cursor in = cursor_of_little_endian("\x01\x02\x03\x04\x05", 5);

	assert_int_equal(cursor_u16(&in), 0x0201);
	in.swapped = !in.swapped;
	assert_int_equal(cursor_u16(&in), 0x0304);
	assert_false(in.overran);
	assert_int_equal(cursor_u32(&in), 0);
	assert_true(in.overran);
}

TEST(cursor_refuses_a_count_that_overflows)
{
	struct cursor in = cursor_of("12345678", 8, false);

	assert_int_equal(cursor_take(&in, 1ULL << 61, 8).left, 0);
	assert_true(in.overran);
}

struct square {
	uint64_t key, value;
};

TEST(hash_table_keeps_entries_in_order_as_it_grows)
{
	SCOPED(hash_table) table = { 0 };

	for (uint64_t key = 0; key < 5000; key++)
		HASH_INSERT(&table, struct square, &key)->value = key * key;
	for (uint64_t key = 0; key < 5000; key++) {
		assert_ptr_equal(HASH_FIND(&table, struct square, &key),
				 HASH_ENTRIES(&table, struct square) + key);
		assert_int_equal(HASH_INSERT(&table, struct square, &key)->value, key * key);
	}
	assert_null(HASH_FIND(&table, struct square, &(uint64_t){ 5000 }));
}

TEST(equal_strings_are_interned_once)
{
	SCOPED(intern) pool = { 0 };
	char copy[] = "worker";

	assert_ptr_equal(intern_text(&pool, "worker"), intern_text(&pool, copy));
	assert_string_equal(intern_text(&pool, "workers"), "workers");
}

TEST(id_lists_are_sorted_merged_and_checked)
{
	SCOPED(id_set) set = { 0 };
	SCOPED(buffer) text = { 0 };
	struct error err;

	assert_true(id_set_parse(&set, "8, 2-3,0-2\n", CPU_LIMIT, &err));
	id_list_format(&text, set.ids.items, set.ids.count);
	assert_string_equal(buffer_text(&text), "0-3,8");
	assert_false(id_set_parse(&set, "3-1", CPU_LIMIT, &err));
	assert_false(id_set_parse(&set, "0-99999999999", CPU_LIMIT, &err));
	assert_contains(err.text, "limit");
}

TEST(only_a_near_word_is_suggested)
{
	struct suggestion near = { "reprot" }, far = { "banana" };

	suggestion_offer(&near, "record");
	suggestion_offer(&near, "report");
	suggestion_offer(&far, "report");
	assert_string_equal(near.best, "report");
	assert_null(far.best);
}

static bool add_job(void *context, unsigned worker UNUSED, size_t job, struct error *err)
{
	*(atomic_size_t *)context += job;
	return job != 1000 || error_set(err, "job %zu failed", job);
}

TEST(workers_run_each_job_once_and_pass_on_a_failure)
{
	struct workers workers = { .count = 4 };
	atomic_size_t sum = 0;
	struct error err;

	assert_true(workers_run(&workers, "", 1000, add_job, &sum, &err));
	assert_int_equal(sum, 999 * 1000 / 2);
	assert_false(workers_run(&workers, "", 2000, add_job, &sum, &err));
	assert_string_equal(err.text, "job 1000 failed");
}

static bool fail_out_of_order(void *context, unsigned worker UNUSED, size_t job, struct error *err)
{
	sem_t *second_has_run = context;

	if (job) {
		sem_post(second_has_run);
	} else {
		sem_wait(second_has_run);
		usleep(20 * 1000);
	}
	return error_set(err, "job %zu failed", job);
}

TEST(the_lowest_failed_job_gives_the_error_even_if_it_ends_last)
{
	sem_t second_has_run;
	struct error err;

	sem_init(&second_has_run, 0, 0);
	assert_false(workers_run(&(struct workers){ .count = 2 }, "", 2, fail_out_of_order,
				 &second_has_run, &err));
	assert_string_equal(err.text, "job 0 failed");
}

static bool warn_backwards(void *notes, unsigned worker UNUSED, size_t job,
			   struct error *err UNUSED)
{
	notes_warn(notes, "%03zu", 299 - job);
	notes_warn(notes, "%03zu", 299 - job);
	return true;
}

TEST(the_notes_of_jobs_do_not_depend_on_their_order_even_beyond_the_limit)
{
	SCOPED(notes) notes = { 0 };
	struct error err;

	notes_warn(&notes, "before");
	assert_true(workers_run(&(struct workers){ .count = 1, .notes = &notes }, "", 300,
				warn_backwards, &notes, &err));
	assert_int_equal(notes.list.count, 201);
	assert_string_equal(notes.list.items[0].text, "before");
	assert_string_equal(notes.list.items[1].text, "000");
	assert_string_equal(notes.list.items[199].text, "198");
	assert_string_equal(notes.list.items[200].text, "Further notes are left out.");
}

TEST(a_long_path_does_not_crowd_out_the_cause)
{
	struct error err;

	error_system(&err, ENOENT, "cannot open %0*d", (int)sizeof(err.text), 0);
	assert_contains(err.text, "cannot open 000");
	assert_contains(err.text, "0: No such file or directory");
	error_prefix(&err, "--input");
	assert_contains(err.text, "--input: cannot open 000");
	assert_contains(err.text, "0: No such file or directory");
}

TEST(notes_drop_repeats_and_say_when_they_stop)
{
	SCOPED(notes) notes = { 0 };

	for (int i = 0; i < 1000; i++)
		notes_warn(&notes, "Note %d.", i / 2);
	assert_int_equal(notes.list.count, 201);
	assert_string_equal(notes.list.items[1].text, "Note 1.");
	assert_contains(ARRAY_LAST(&notes.list)->text, "left out");
}

static bool receive_until_x(void *received, const struct buffer *batch, struct error *err)
{
	buffer_add(received, batch->bytes, batch->size);
	return *batch->bytes != 'x' || error_set(err, "met an x");
}

TEST(a_relay_keeps_the_order_and_passes_on_a_failure)
{
	for (int threaded = 0; threaded < 2; threaded++) {
		SCOPED(buffer) received = { 0 };
		SCOPED(buffer) batch = { 0 };
		SCOPED(relay) relay = { receive_until_x, &received };
		struct error err;

		if (threaded)
			relay_start(&relay);
		for (const char *next = "abcx"; *next; next++) {
			buffer_add_u8(&batch, *next);
			assert_true(relay_give(&relay, &batch, &err));
		}
		buffer_add_u8(&batch, 'd');
		assert_false(relay_give(&relay, &batch, &err));
		assert_string_equal(err.text, "met an x");
		assert_string_equal(buffer_text(&received), "abcx");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cursor_swaps_and_remembers_an_overrun),
		cmocka_unit_test(cursor_refuses_a_count_that_overflows),
		cmocka_unit_test(hash_table_keeps_entries_in_order_as_it_grows),
		cmocka_unit_test(equal_strings_are_interned_once),
		cmocka_unit_test(id_lists_are_sorted_merged_and_checked),
		cmocka_unit_test(only_a_near_word_is_suggested),
		cmocka_unit_test(workers_run_each_job_once_and_pass_on_a_failure),
		cmocka_unit_test(the_lowest_failed_job_gives_the_error_even_if_it_ends_last),
		cmocka_unit_test(
			the_notes_of_jobs_do_not_depend_on_their_order_even_beyond_the_limit),
		cmocka_unit_test(a_long_path_does_not_crowd_out_the_cause),
		cmocka_unit_test(notes_drop_repeats_and_say_when_they_stop),
		cmocka_unit_test(a_relay_keeps_the_order_and_passes_on_a_failure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
