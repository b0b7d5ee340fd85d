// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "tests/support/seeded.h"
#include "util/analysis/contention/tally_rows.h"
#include "util/base/scoped.h"

enum {
	ROWS = 2000
};

/* Half are as in the row before, and the others differ in one to eight bytes. */
static uint64_t varied(uint64_t before, uint64_t *seed)
{
	uint64_t dice = next_random(seed);

	return dice & 1 ? before : before ^ next_random(seed) >> (dice >> 8) % 64;
}

static void vary_row(struct tally_row *row, uint64_t *seed)
{
	uint64_t *words[] = { &row->key.byte.space, &row->key.byte.position,
			      &row->key.ip,	    &row->key.phys_line,
			      &row->count,	    &row->latency,
			      &row->cost,	    &row->first_ns,
			      &row->last_ns,	    &row->addr };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		*words[i] = varied(*words[i], seed);
	row->key.tid = (int32_t)varied(row->key.tid, seed);
	row->key.cpu = (int32_t)varied(row->key.cpu, seed);
	row->pid = (int32_t)varied(row->pid, seed);
	row->key.size = varied(row->key.size, seed);
	row->key.head = varied(row->key.head, seed);
	row->key.kind.writes = next_random(seed) & 1;
	row->key.wrong_path = next_random(seed) & 1;
	row->is_marked = next_random(seed) & 1;
}

static void pack_random_rows(struct tally_rows *rows, struct packed_rows *packed)
{
	struct tally_row row = { 0 };
	uint64_t seed = 1;

	for (size_t i = 0; i < ROWS; i++) {
		vary_row(&row, &seed);
		ARRAY_PUSH(&rows->list, row);
		packed_rows_add(packed, &row);
	}
}

static void assert_unpacks_to(const uint8_t *bytes, size_t size, const struct tally_rows *wanted)
{
	SCOPED(tally_rows) found = { 0 };

	tally_rows_unpack(&found, bytes, size);
	assert_int_equal(found.list.count, wanted->list.count);
	for (size_t i = 0; i < found.list.count; i++)
		assert_memory_equal(&found.list.items[i], &wanted->list.items[i],
				    offsetof(struct tally_row, size_origin));
}

TEST(packing_loses_nothing)
{
	SCOPED(tally_rows) rows = { 0 };
	struct packed_rows packed = { 0 };

	pack_random_rows(&rows, &packed);
	assert_unpacks_to(packed.bytes.bytes, packed.bytes.size, &rows);
	buffer_fini(&packed.bytes);
}

TEST(the_rows_that_are_kept_fit_where_all_were)
{
	SCOPED(tally_rows) rows = { 0 };
	struct packed_rows packed = { 0 };
	uint64_t seed = 2;

	pack_random_rows(&rows, &packed);
	for (size_t size = packed.bytes.size; rows.list.count;) {
		size_t kept = 0;

		ARRAY_FOR_EACH(row, &rows.list)
			if (next_random(&seed) % 8)
				rows.list.items[kept++] = *row;
		rows.list.count = kept;
		size = tally_rows_repack(&rows, packed.bytes.bytes, size);
		assert_unpacks_to(packed.bytes.bytes, size, &rows);
	}
	buffer_fini(&packed.bytes);
}

TEST(a_row_that_differs_in_its_thread_alone_takes_three_bytes)
{
	struct tally_row row = { .key = { .ip = 0x401000, .tid = 0x1234 }, .count = 1 };
	struct packed_rows packed = { 0 };

	packed_rows_add(&packed, &row);
	size_t first = packed.bytes.size;

	row.key.tid++;
	packed_rows_add(&packed, &row);
	assert_int_equal(packed.bytes.size - first, 3);
	buffer_fini(&packed.bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(packing_loses_nothing),
		cmocka_unit_test(the_rows_that_are_kept_fit_where_all_were),
		cmocka_unit_test(a_row_that_differs_in_its_thread_alone_takes_three_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
