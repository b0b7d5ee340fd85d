// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"
#include "util/base/scoped.h"
#include "util/heap/heap_section.h"
#include "util/heap/ledger.h"
#include "util/machine/timeline.h"
#include "util/record/heap/clock_drift.h"

enum {
	BUSY = 0x401000,
	RARE = 0x402000
};

static void allocate_as(struct ledger *ledger, enum block_kind kind, uint64_t caller,
			struct heap_block block)
{
	if (!ledger->images.count)
		ledger_begin_image(ledger, (struct block_image){ .pid = 7, .from_ns = 1 });
	block.site = block_store_site(&ledger->store, kind, &caller, 1);
	ledger_allocate(ledger, block);
}

static void allocate(struct ledger *ledger, uint64_t caller, uint64_t start, uint64_t size,
		     uint64_t time_ns)
{
	allocate_as(ledger, BLOCK_MALLOC, caller, (struct heap_block){ start, size, time_ns });
}

/* Who allocated the block at @addr, or 0. */
static uint64_t caller_at(const struct block_table *table, uint64_t addr, uint64_t time_ns)
{
	const struct heap_block *block = block_table_find(table, 0, addr, time_ns);

	return block ? table->returns.items[table->sites.items[block->site].first] : 0;
}

TEST(a_reused_address_has_its_owner_of_the_moment)
{
	SCOPED(ledger) ledger = { 0 };
	SCOPED(block_table) table = { 0 };

	allocate(&ledger, BUSY, 0x1000, 16, 100);
	ledger_free(&ledger, 0, 0x1000, 200);
	allocate(&ledger, RARE, 0x1000, 24, 300);
	allocate(&ledger, BUSY, 0x1020, 8, 300);
	ledger_close(&ledger, &table);

	assert_int_equal(caller_at(&table, 0x1008, 99), 0);
	assert_int_equal(caller_at(&table, 0x1008, 100), BUSY);
	assert_int_equal(caller_at(&table, 0x1010, 100), 0);
	assert_int_equal(caller_at(&table, 0x1008, 200), 0);
	assert_int_equal(caller_at(&table, 0x1017, 900), RARE);
	assert_int_equal(caller_at(&table, 0x1018, 900), 0);
	assert_int_equal(caller_at(&table, 0x1008, TIME_UNKNOWN), 0);
	assert_int_equal(caller_at(&table, 0x1020, TIME_UNKNOWN), BUSY);
}

TEST(each_part_has_the_blocks_that_its_samples_can_touch)
{
	SCOPED(ledger) ledger = { 0 };
	SCOPED(block_table) first = { 0 };
	SCOPED(block_table) last = { 0 };

	allocate(&ledger, RARE, 0x1000, 16, 100);
	allocate(&ledger, BUSY, 0x2000, 16, 100);
	allocate(&ledger, BUSY, 0x3000, 16, 100);
	ledger_free(&ledger, 0, 0x2000, 200);
	ledger_free(&ledger, 0, 0x3000, 400);
	ledger_end_part(&ledger, &first, 300);
	ledger_free(&ledger, 0, 0x1000, 600);
	ledger_close(&ledger, &last);

	assert_int_equal(caller_at(&first, 0x1000, 250), RARE);
	assert_int_equal(caller_at(&first, 0x2000, 150), BUSY);
	assert_int_equal(last.blocks.count, 2);
	assert_int_equal(caller_at(&last, 0x3000, 350), BUSY);
	assert_int_equal(caller_at(&last, 0x1000, 550), RARE);
	assert_int_equal(caller_at(&last, 0x1000, 600), 0);
}

TEST(a_loop_makes_one_block_unless_another_came_between)
{
	SCOPED(ledger) ledger = { 0 };
	SCOPED(block_table) table = { 0 };

	for (uint64_t now = 100; now < 100000; now += 100) {
		allocate(&ledger, BUSY, 0x1000, 64, now);
		ledger_free(&ledger, 0, 0x1000, now + 50);
		if (now == 5000) {
			allocate(&ledger, RARE, 0xff0, 64, now + 60);
			ledger_free(&ledger, 0, 0xff0, now + 70);
		}
	}
	ledger_close(&ledger, &table);

	assert_int_equal(table.blocks.count, 3);
	assert_int_equal(caller_at(&table, 0x1000, 5065), RARE);
	assert_int_equal(caller_at(&table, 0x1000, 5080), 0);
	assert_int_equal(caller_at(&table, 0x1000, 90000), BUSY);
}

TEST(a_mapping_survives_in_the_parts_that_are_not_unmapped)
{
	SCOPED(ledger) ledger = { 0 };
	SCOPED(block_table) table = { 0 };

	allocate_as(&ledger, BLOCK_MMAP, BUSY, (struct heap_block){ 0x10000, 0x4000, 100 });
	ledger_unmap(&ledger, 0, 0x11000, 0x1000, 200);
	allocate_as(&ledger, BLOCK_MMAP, RARE, (struct heap_block){ 0x13000, 0x1000, 300 });
	ledger_close(&ledger, &table);

	assert_int_equal(caller_at(&table, 0x11000, 150), BUSY);
	assert_int_equal(caller_at(&table, 0x11000, 250), 0);
	assert_int_equal(caller_at(&table, 0x10fff, 400), BUSY);
	assert_int_equal(caller_at(&table, 0x12000, 400), BUSY);
	assert_int_equal(caller_at(&table, 0x13000, 400), RARE);
}

TEST(a_flood_of_blocks_is_bounded_and_spares_the_rare_site)
{
	SCOPED(ledger) ledger = { 0 };
	SCOPED(block_table) table = { 0 };
	uint64_t now = 100, flood = LEDGER_MANY_LIVE + 1000;

	allocate(&ledger, RARE, 0x100, 16, 10);
	ledger_free(&ledger, 0, 0x100, 90);
	for (uint64_t i = 0; i < flood; i++)
		allocate(&ledger, BUSY, 0x1000 + 32 * i, 16, now++);
	allocate(&ledger, RARE, 0x200, 16, now);
	assert_int_equal(ledger.live, LEDGER_MANY_LIVE + 1);
	ledger_end_image(&ledger, 0, now + 100);
	ledger_close(&ledger, &table);

	assert_in_range(table.blocks.count, 2, STORE_MAX_BLOCKS);
	assert_int_equal(table.blocks.count + table.left_out, flood + 2);
	assert_int_equal(caller_at(&table, 0x100, 50), RARE);
	assert_int_equal(caller_at(&table, 0x200, now), RARE);
}

TEST(times_follow_a_drifting_clock)
{
	SCOPED(ledger) ledger = { 0 };
	SCOPED(block_table) table = { 0 };
	SCOPED(clock_drift) drift = { 0 };

	allocate(&ledger, BUSY, 0x1000, 16, 2500);
	ledger_close(&ledger, &table);
	clock_drift_note(&drift, 1000, -500);
	clock_drift_note(&drift, 2000, -400);
	clock_drift_note(&drift, 3000, -200);
	clock_drift_apply(&drift, &table);

	assert_int_equal(table.blocks.items[0].from_ns, 2200);
	assert_int_equal(table.blocks.items[0].until_ns, BLOCK_NEVER_FREED);
}

TEST(the_section_reads_back_and_no_part_of_it_passes_for_whole)
{
	SCOPED(ledger) ledger = { 0 };
	SCOPED(block_table) table = { 0 };
	SCOPED(block_table) copy = { 0 };
	SCOPED(buffer) body = { 0 };

	allocate(&ledger, BUSY, 0xffff888000001000, 16, 100);
	allocate(&ledger, RARE, 0x2000, 1ULL << 40, 200);
	ledger_free(&ledger, 0, 0x2000, 200);
	ledger_close(&ledger, &table);
	heap_section_encode(&body, &table);

	for (size_t size = 0; size < body.size; size++) {
		assert_false(heap_section_decode(&copy, cursor_of(body.bytes, size, false)));
		assert_int_equal(caller_at(&copy, 0xffff888000001000, 150), 0);
	}
	assert_true(heap_section_decode(&copy, cursor_of(body.bytes, body.size, false)));
	assert_int_equal(copy.blocks.count, 2);
	assert_memory_equal(copy.blocks.items, table.blocks.items, 2 * sizeof(struct heap_block));
	assert_int_equal(caller_at(&copy, 0xffff888000001000, 150), BUSY);

	for (size_t at = 0; at < body.size; at++) {
		SCOPED(block_table) damaged = { 0 };

		body.bytes[at] ^= 0x7f;
		heap_section_decode(&damaged, cursor_of(body.bytes, body.size, false));
		ARRAY_FOR_EACH(block, &damaged.blocks)
			assert_true(block->site < damaged.sites.count &&
				    block->image < damaged.images.count);
		body.bytes[at] ^= 0x7f;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reused_address_has_its_owner_of_the_moment),
		cmocka_unit_test(each_part_has_the_blocks_that_its_samples_can_touch),
		cmocka_unit_test(a_loop_makes_one_block_unless_another_came_between),
		cmocka_unit_test(a_mapping_survives_in_the_parts_that_are_not_unmapped),
		cmocka_unit_test(a_flood_of_blocks_is_bounded_and_spares_the_rare_site),
		cmocka_unit_test(times_follow_a_drifting_clock),
		cmocka_unit_test(the_section_reads_back_and_no_part_of_it_passes_for_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
