// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"
#include "util/analysis/spill/group_sums.h"
#include "util/analysis/spill/sorted_rows.h"
#include "util/analysis/spill/word_sort.h"
#include "util/base/scoped.h"

enum {
	KEYS = 5000,
	REPEATS = 3,
	WORDS = 3,
	RECORD_WORDS = 5,
};

static void add_keys(struct group_sums *sums)
{
	struct error err;

	for (uint64_t i = 0; i < KEYS * REPEATS; i++) {
		uint64_t key[] = { i % KEYS / 10, i % KEYS }, *sum;

		assert_true(group_sums_locate(sums, i % 2, key, COUNT_OF(key), 1, &sum, &err));
		*sum += key[1];
	}
	assert_true(group_sums_finish(sums, &err));
}

TEST(sums_survive_the_disk_and_families_stay_together)
{
	SCOPED(group_sums) sums = { 0 };
	SCOPED(hash_table) table = { 0 };
	size_t home[KEYS / 10] = { 0 }, found = 0;
	struct error err;

	group_sums_init(&sums, (struct group_shape){ 2, 1, 1 }, (struct group_limits){ 100, 10000 },
			2, KEYS);
	add_keys(&sums);
	assert_true(sums.spill.fd >= 0);
	for (size_t partition = 0; partition < sums.partition_count; partition++) {
		assert_true(group_sums_read(&sums, partition, &table, &err));
		for (size_t i = 0; i < table.count; i++, found++) {
			const uint64_t *entry = HASH_ENTRIES(&table, uint64_t) + i * WORDS;

			assert_int_equal(entry[2], entry[1] * REPEATS);
			assert_true(!home[entry[0]] || home[entry[0]] == partition + 1);
			home[entry[0]] = partition + 1;
		}
	}
	assert_int_equal(found, KEYS);
}

static int compare_records(const void *a, const void *b)
{
	return word_compare(a, b, RECORD_WORDS);
}

/* Few values in the first words, as with costs and sites; and all of the 64 bits in the last. */
static uint64_t *random_records(size_t count)
{
	uint64_t *records = xcalloc(count, 8 * RECORD_WORDS);

	for (size_t i = 0; i < count; i++) {
		records[i * RECORD_WORDS] = ~(hash_mix(i, 1) % 7);
		records[i * RECORD_WORDS + 1] = hash_mix(i, 2) % 40 << 32;
		records[i * RECORD_WORDS + 2] = hash_mix(i % 30, 3);
		records[i * RECORD_WORDS + 3] = hash_mix(i, 4) % 2 << 63;
		records[i * RECORD_WORDS + 4] = hash_mix(i % 3000, 5);
	}
	return records;
}

TEST(runs_merge_in_order_whichever_way_they_are_read)
{
	SCOPED_FREE uint64_t *records = random_records(KEYS), *expected = random_records(KEYS);
	SCOPED(spill) spill = { 0 };
	SCOPED(sorted_rows) rows = { 0 };
	struct error err;

	qsort(expected, KEYS, 8 * RECORD_WORDS, compare_records);
	spill_init(&spill, 1000);
	sorted_rows_init(&rows, &spill, RECORD_WORDS, 700);
	for (size_t first = 0, count = 0; first < KEYS; first += count) {
		count = MIN(3 * count + 1, KEYS - first);
		word_sort(records + first * RECORD_WORDS, count, RECORD_WORDS);
		assert_true(sorted_rows_add(&rows, records + first * RECORD_WORDS, count, &err));
	}
	assert_int_equal(rows.count, KEYS);
	for (size_t step = 0; step < KEYS + 20; step++) {
		size_t row = step < KEYS ? step : hash_mix(step, 4) % KEYS;

		assert_memory_equal(sorted_rows_at(&rows, row, &err), expected + row * RECORD_WORDS,
				    8 * RECORD_WORDS);
	}
}

TEST(no_room_for_a_temporary_file_is_an_error)
{
	SCOPED(spill) spill = { 0 };
	struct error err;
	uint64_t offset;

	setenv("TMPDIR", "/dev/null/none", 1);
	spill_init(&spill, 4);
	assert_true(spill_write(&spill, "abcd", 4, &offset, &err));
	assert_false(spill_write(&spill, "e", 1, &offset, &err));
	assert_contains(err.text, "/dev/null/none");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sums_survive_the_disk_and_families_stay_together),
		cmocka_unit_test(runs_merge_in_order_whichever_way_they_are_read),
		cmocka_unit_test(no_room_for_a_temporary_file_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
