// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"
#include "util/base/scoped.h"
#include "util/perfdata/extensions/overhead.h"
#include "util/record/buffer_budget.h"
#include "util/record/run/aux_area.h"
#include "util/record/run/time_queue.h"

static void append_text(void *text, const void *record, size_t size)
{
	buffer_add(text, record, size);
}

TEST(the_queue_sorts_keeps_ties_in_order_and_holds_back_the_newest)
{
	SCOPED(time_queue) queue = { 0 };
	SCOPED(buffer) text = { 0 };

	time_queue_add(&queue, 30, "e", 1);
	time_queue_add(&queue, 10, "b", 1);
	time_queue_add(&queue, 30, "f", 1);
	time_queue_add(&queue, 10, "cc", 2);
	time_queue_add(&queue, 0, "a", 1);
	time_queue_release(&queue, 10, append_text, &text);
	assert_string_equal(buffer_text(&text), "abcc");

	time_queue_add(&queue, 30, "g", 1);
	time_queue_add(&queue, 20, "d", 1);
	time_queue_release(&queue, UINT64_MAX, append_text, &text);
	assert_string_equal(buffer_text(&text), "abccdefg");
}

TEST(a_trace_that_wraps_comes_in_two_parts_even_beyond_4_gib)
{
	const uint64_t tail = (UINT64_C(1) << 33) - 3;
	struct perf_event_mmap_page page = { .aux_tail = tail, .aux_head = tail + 5 };
	uint8_t bytes[] = "de...abc";
	struct aux_area area = { &page, bytes, 8 };
	struct aux_piece piece;

	assert_int_equal(aux_area_peek(&area, &piece), 5);
	assert_int_equal(piece.stream_offset, tail);
	assert_int_equal(piece.sizes[0], 3);
	assert_memory_equal(piece.bytes[0], "abc", 3);
	assert_memory_equal(piece.bytes[1], "de", 2);

	page.aux_head += 2;
	aux_area_release(&area, &piece);
	assert_int_equal(aux_area_peek(&area, &piece), 2);
}

TEST(a_time_converts_back_to_ticks_when_the_clock_starts_below_zero)
{
	struct perf_event_mmap_page page = { .cap_user_time_zero = true,
					     .time_zero = -UINT64_C(1000),
					     .time_mult = 1U << 30,
					     .time_shift = 31 };

	assert_int_equal(aux_area_ticks(&(struct aux_area){ &page }, UINT64_C(1) << 50),
			 (UINT64_C(1) << 51) + 2000);
}

static struct buffer_sizes traced_buffers_within(uint64_t lockable_bytes, size_t page_size)
{
	SCOPED(host) host = { .page_size = page_size, .lockable_bytes = lockable_bytes };
	SCOPED(plan) plan = { &(struct record_request){ 0 }, &host };
	struct error err;

	id_set_add(&host.online_cpus, 0);
	plan_add_event(&plan, "trace", "arm_spe_0", 8)->has_aux = true;
	return buffer_budget_apply(&plan, &err) ? plan.buffers : (struct buffer_sizes){ 0 };
}

TEST(an_ordinary_users_allowance_is_used_in_full)
{
	struct buffer_sizes sizes = traced_buffers_within(516 << 10, 4096);

	assert_int_equal(sizes.data_bytes, 256 << 10);
	assert_int_equal(sizes.aux_bytes, 256 << 10);
}

TEST(a_trace_keeps_two_pages_however_large_they_are)
{
	assert_int_equal(traced_buffers_within(256 << 10, 64 << 10).aux_bytes, 128 << 10);
	assert_int_equal(traced_buffers_within(255 << 10, 64 << 10).aux_bytes, 0);
}

static const char *last_note(struct notes *notes, struct overhead overhead)
{
	overhead_describe(&overhead, notes);
	return ARRAY_LAST(&notes->list)->text;
}

TEST(only_high_loss_and_cost_bring_advice)
{
	SCOPED(notes) notes = { 0 };

	assert_contains(last_note(&notes, (struct overhead){ .samples = 1000, .lost = 1 }),
			"(1 lost, 0 throttles) cost the recorder 0 ms of CPU time.");
	assert_contains(last_note(&notes, (struct overhead){ .samples = 1000, .lost = 50 }), "-m");
	assert_contains(last_note(&notes, (struct overhead){ .samples = 1000, .throttles = 50 }),
			"paused sampling 50 times");
	assert_contains(last_note(&notes, (struct overhead){ .watched_ns = 100,
							     .kernel_ns = 2,
							     .method = COST_ESTIMATED }),
			"2.0% of the run (an estimate)");
	assert_contains(last_note(&notes, (struct overhead){ .watched_ns = 100,
							     .kernel_ns = 20,
							     .method = COST_MEASURED }),
			"lower -F");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_queue_sorts_keeps_ties_in_order_and_holds_back_the_newest),
		cmocka_unit_test(a_trace_that_wraps_comes_in_two_parts_even_beyond_4_gib),
		cmocka_unit_test(a_time_converts_back_to_ticks_when_the_clock_starts_below_zero),
		cmocka_unit_test(an_ordinary_users_allowance_is_used_in_full),
		cmocka_unit_test(a_trace_keeps_two_pages_however_large_they_are),
		cmocka_unit_test(only_high_loss_and_cost_bring_advice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
