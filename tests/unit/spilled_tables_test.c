// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"
#include "util/analysis/spill/group_sums.h"
#include "util/analysis/spill/sorted_rows.h"
#include "util/analysis/spill/word_sort.h"
#include "util/base/buffer.h"
#include "util/base/scoped.h"

enum {
	KEYS = 5000,
	REPEATS = 3,
	WORDS = 3,
	RECORD_WORDS = 5,
	WORKERS = 4,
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

static void reverse_families(const void *context UNUSED, uint64_t *entries, size_t count)
{
	for (size_t i = 0; i < count; i++)
		entries[i * WORDS] = KEYS / 10 - 1 - entries[i * WORDS];
}

TEST(sums_survive_the_disk_and_families_stay_together)
{
	SCOPED(group_sums) sums = { 0 };
	SCOPED(group_reader) reader = { reverse_families };
	size_t home[KEYS / 10] = { 0 }, found = 0;
	struct error err;

	group_sums_init(&sums, (struct group_shape){ 2, 1, 1 }, (struct group_limits){ 100, 10000 },
			2, KEYS);
	add_keys(&sums);
	assert_true(sums.spill.fd >= 0);
	for (size_t partition = 0; partition < sums.partition_count; partition++) {
		assert_true(group_sums_read(&sums, partition, &reader, &err));
		for (size_t at = 0; at < reader.entries.count; at += WORDS, found++) {
			const uint64_t *entry = reader.entries.items + at;

			assert_int_equal(entry[0], KEYS / 10 - 1 - entry[1] / 10);
			assert_int_equal(entry[2], entry[1] * REPEATS);
			assert_true(!at || word_compare(entry - WORDS, entry, 2) < 0);
			assert_true(!home[entry[0]] || home[entry[0]] == partition + 1);
			home[entry[0]] = partition + 1;
		}
	}
	assert_int_equal(found, KEYS);
}

TEST(keys_that_come_in_every_block_are_not_all_held_at_once)
{
	SCOPED(group_sums) sums = { 0 };
	SCOPED(group_reader) reader = { reverse_families };
	struct error err;

	group_sums_init(&sums, (struct group_shape){ 2, 1, 1 }, (struct group_limits){ 100, 10000 },
			1, 0);
	for (uint64_t i = 0; i < 50 * KEYS; i++) {
		uint64_t key[] = { 0, i % 50 }, *sum;

		assert_true(group_sums_locate(&sums, 0, key, COUNT_OF(key), 1, &sum, &err));
		++*sum;
	}
	assert_true(group_sums_finish(&sums, &err) && group_sums_read(&sums, 0, &reader, &err));
	assert_int_equal(reader.entries.count, 50 * WORDS);
	assert_int_equal(reader.entries.items[2], KEYS);
	assert_in_range(reader.entries.capacity, 0, 1000 * WORDS);
}

static int compare_records(const void *a, const void *b)
{
	return word_compare(a, b, RECORD_WORDS);
}

/* Few values in either half of the first words, and many in the last. Some records are equal. */
static uint64_t *random_records(size_t count)
{
	uint64_t *records = xcalloc(count, 8 * RECORD_WORDS);

	for (size_t i = 0; i < count; i++) {
		uint64_t *record = records + i * RECORD_WORDS, seed = i % (count - count / 8);

		record[0] = ~(hash_mix(seed, 1) % 7);
		record[1] = hash_mix(seed, 2) % 5 << 32 | hash_mix(seed, 6) % 3;
		record[2] = hash_mix(seed % 30, 3);
		record[3] = hash_mix(seed, 4) % 2 << 63;
		record[4] = hash_mix(seed % 3000, 5);
	}
	return records;
}

struct merged_runs {
	struct spill spill;
	struct sorted_rows rows;
	uint64_t *expected;
};

/* Runs of very different lengths. */
static void merged_runs_init(struct merged_runs *merged, size_t total, size_t window_rows)
{
	SCOPED_FREE uint64_t *records = random_records(total);
	struct error err;

	merged->expected = random_records(total);
	qsort(merged->expected, total, 8 * RECORD_WORDS, compare_records);
	spill_init(&merged->spill, 1000);
	sorted_rows_init(&merged->rows, &merged->spill, RECORD_WORDS, window_rows);
	for (size_t first = 0, count = 0; first < total; first += count) {
		uint64_t *run = records + first * RECORD_WORDS;

		count = MIN(2 * count + 1, total - first);
		word_sort(run, count, RECORD_WORDS);
		assert_true(sorted_rows_add(&merged->rows, run, count, &err));
	}
	assert_int_equal(merged->rows.count, total);
}

static void merged_runs_fini(struct merged_runs *merged)
{
	sorted_rows_fini(&merged->rows);
	spill_fini(&merged->spill);
	free(merged->expected);
}

static void expect_row(struct merged_runs *merged, size_t row)
{
	struct error err;

	assert_memory_equal(sorted_rows_at(&merged->rows, row, &err),
			    merged->expected + row * RECORD_WORDS, 8 * RECORD_WORDS);
}

TEST(runs_merge_in_order_whichever_way_they_are_read)
{
	static const size_t shapes[][2] = { { 1, 1 }, { 9, 4 }, { KEYS, 700 }, { 25000, 10000 } };

	for (size_t i = 0; i < COUNT_OF(shapes); i++) {
		SCOPED(merged_runs) merged = { 0 };
		size_t total = shapes[i][0];

		merged_runs_init(&merged, total, shapes[i][1]);
		for (size_t step = 0; step < total + 20; step++)
			expect_row(&merged, step < total ? step : hash_mix(step, 4) % total);
	}
}

struct collector {
	struct buffer pieces[WORKERS], all;
	size_t wanted_bytes;
};

static void take_piece(void *context, unsigned worker, const uint64_t *records, size_t count)
{
	buffer_add(&((struct collector *)context)->pieces[worker], records,
		   count * 8 * RECORD_WORDS);
}

static bool finish_piece(void *context, unsigned worker)
{
	struct collector *collector = context;
	struct buffer *piece = &collector->pieces[worker];

	buffer_add(&collector->all, piece->bytes, piece->size);
	piece->size = 0;
	return collector->all.size < collector->wanted_bytes;
}

/* Returns how many records came. */
static size_t stream(struct merged_runs *merged, size_t count, size_t wanted_bytes)
{
	struct collector collector = { .wanted_bytes = wanted_bytes };
	struct piece_taker taker = { take_piece, finish_piece, &collector };
	struct error err;

	assert_true(sorted_rows_stream(&merged->rows, count, &(struct workers){ WORKERS }, &taker,
				       &err));
	size_t size = collector.all.size;

	assert_memory_equal(collector.all.bytes, merged->expected, size);
	buffer_fini(&collector.all);
	for (unsigned worker = 0; worker < WORKERS; worker++)
		buffer_fini(&collector.pieces[worker]);
	return size / (8 * RECORD_WORDS);
}

TEST(several_workers_stream_the_rows_in_order_until_told_to_stop)
{
	SCOPED(merged_runs) merged = { 0 };

	merged_runs_init(&merged, 60000, 700);
	expect_row(&merged, 900);
	assert_int_equal(stream(&merged, 59000, SIZE_MAX), 59000);
	assert_in_range(stream(&merged, 60000, 1), 1, 10000);
	expect_row(&merged, 901);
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
		cmocka_unit_test(keys_that_come_in_every_block_are_not_all_held_at_once),
		cmocka_unit_test(runs_merge_in_order_whichever_way_they_are_read),
		cmocka_unit_test(several_workers_stream_the_rows_in_order_until_told_to_stop),
		cmocka_unit_test(no_room_for_a_temporary_file_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
