// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "tests/support/unit.h"
#include "util/base/scoped.h"
#include "util/record/heap/collector.h"

enum {
	ADDRESS = 0x1000,
	LATER_NS = 1000 * 1000,
};

struct step {
	uint64_t time_ns;
	unsigned ring;
	enum heap_operation operation;
	uint64_t size;
};

static void publish(struct channel *channel, const struct step *step)
{
	struct channel_ring *ring = &channel->rings[step->ring];
	struct heap_event event = { .stamp = step->time_ns,
				    ADDRESS,
				    step->size,
				    .image = 1,
				    step->operation,
				    BLOCK_MALLOC,
				    .depth = step->operation == HEAP_ALLOCATED };

	memcpy(channel_ring_at(ring, ring->head), &event, sizeof(event));
	ring->head += HEAP_EVENT_WORDS + event.depth;
}

/* The size of the block at the address after these steps, or 0 if there is none. */
static uint64_t size_after(const struct step *steps)
{
	SCOPED(collector) collector = { 0 };
	SCOPED(block_table) table = { 0 };
	struct error err;

	if (!inbox_open(&collector.inbox, &err))
		skip();
	collector.inbox.clock = (struct tick_clock){ .ns_per_tick = 1 };
	publish(collector.inbox.channel, &(struct step){ 1, 0, HEAP_EXECUTED });
	for (const struct step *step = steps; step->time_ns; step++)
		publish(collector.inbox.channel, step);
	collector_finish(&collector, &table);
	const struct heap_block *block = block_table_find(&table, 0, ADDRESS, LATER_NS);

	return block ? block->size : 0;
}

#define SIZE_AFTER(...) size_after((const struct step[]){ __VA_ARGS__, { 0 } })

TEST(an_allocation_that_overtakes_the_release_before_it_lives_on)
{
	assert_int_equal(SIZE_AFTER({ 100, 0, HEAP_ALLOCATED, 16 }, { 5000, 1, HEAP_ALLOCATED, 24 },
				    { 5050, 0, HEAP_FREED }),
			 24);
	assert_int_equal(SIZE_AFTER({ 100, 0, HEAP_ALLOCATED, 16 }, { 5000, 1, HEAP_ALLOCATED, 24 },
				    { 5050, 0, HEAP_FREED }, { 5090, 0, HEAP_FREED }),
			 0);
}

TEST(a_release_that_overtakes_its_allocation_ends_it)
{
	assert_int_equal(SIZE_AFTER({ 5000, 1, HEAP_FREED }, { 5050, 0, HEAP_ALLOCATED, 16 }), 0);
}

TEST(an_untracked_block_is_freed_and_its_address_used_again)
{
	assert_int_equal(SIZE_AFTER({ 5000, 0, HEAP_FREED }, { 5050, 0, HEAP_ALLOCATED, 16 }), 16);
	assert_int_equal(SIZE_AFTER({ 5000, 1, HEAP_FREED }, { 9000, 0, HEAP_ALLOCATED, 16 }), 16);
}

TEST(events_from_before_a_reset_of_the_counter_keep_their_order_and_times)
{
	SCOPED(collector) collector = { 0 };
	SCOPED(block_table) table = { 0 };
	uint64_t then_ns = channel_now_ns() - LATER_NS, then = then_ns + (UINT64_C(1) << 50);
	const struct step steps[] = {
		{ then + 10000, 0, HEAP_EXECUTED },
		{ then + 20000, 1, HEAP_ALLOCATED, 16 },
		{ then + 30000, 0, HEAP_FREED },
		{ then_ns + 40000, 0, HEAP_ALLOCATED, 24 },
	};
	struct error err;

	if (!inbox_open(&collector.inbox, &err))
		skip();
	collector.inbox.clock = (struct tick_clock){ .now = { then, then_ns }, .ns_per_tick = 1 };
	for (size_t i = 0; i < COUNT_OF(steps); i++)
		publish(collector.inbox.channel, &steps[i]);
	collector_finish(&collector, &table);

	assert_int_equal(table.blocks.count, 2);
	assert_int_equal(table.blocks.items[0].from_ns, then_ns + 20000);
	assert_int_equal(table.blocks.items[0].until_ns, then_ns + 30000);
	assert_int_equal(table.blocks.items[1].from_ns, then_ns + 40000);
}

TEST(a_stamp_becomes_a_time_between_those_read_around_it)
{
	const uint64_t slack_ns = REORDER_NS;
	struct tick_clock clock;

	tick_clock_start(&clock);
	usleep(1000);
	uint64_t before_ns = channel_now_ns(), stamp = channel_stamp(clock.ticks);
	uint64_t after_ns = channel_now_ns();

	usleep(3000);
	tick_clock_read(&clock);
	assert_in_range(tick_clock_ns(&clock, stamp), before_ns - slack_ns, after_ns + slack_ns);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_allocation_that_overtakes_the_release_before_it_lives_on),
		cmocka_unit_test(a_release_that_overtakes_its_allocation_ends_it),
		cmocka_unit_test(an_untracked_block_is_freed_and_its_address_used_again),
		cmocka_unit_test(
			events_from_before_a_reset_of_the_counter_keep_their_order_and_times),
		cmocka_unit_test(a_stamp_becomes_a_time_between_those_read_around_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
