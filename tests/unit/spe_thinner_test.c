// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "arch/arm64/spe_thinner.h"
#include "tests/support/scanned.h"
#include "tests/support/spe_encoder.h"
#include "util/base/clock.h"

static void put_access(struct buffer *trace, uint64_t number, size_t size)
{
	spe_put_record(trace, .kind = number % 3 ? SPE_PUT_LOAD : SPE_PUT_STORE,
		       .ip = SCENARIO_CODE, .addr = SCENARIO_HEAP + number,
		       .has_source = number % 3, .ticks = 1000 + number, .size = size);
}

/* The bytes a second that are kept once the hardware has written at @rate for a while. */
static double kept_at(struct spe_thinner *thinner, uint64_t *now_ns, double rate)
{
	enum {
		SETTLING_SECONDS = 8
	};
	SCOPED(buffer) trace = { 0 };
	size_t pieces = rate / (1 << 20), kept = 0;

	for (uint64_t i = 0; i < (1 << 20) / 64; i++)
		put_access(&trace, i, 64);
	for (size_t i = 0; i < (SETTLING_SECONDS + 1) * pieces; i++) {
		struct aux_piece piece = { .bytes = { trace.bytes }, .sizes = { trace.size } };

		*now_ns += NS_PER_SECOND / pieces;
		spe_thinner_apply(thinner, &piece, *now_ns);
		kept += i >= SETTLING_SECONDS * pieces ? piece.sizes[0] : 0;
	}
	return kept;
}

TEST(the_rate_is_bounded_and_thinning_ends_with_the_load)
{
	SCOPED(spe_thinner) thinner = { 0 };
	uint64_t now_ns = 0;

	assert_int_equal(kept_at(&thinner, &now_ns, 20 << 20), 20 << 20);
	assert_int_equal(thinner.greatest_stride, 0);
	assert_in_range(kept_at(&thinner, &now_ns, 80 << 20), 0.7 * SPE_BYTES_PER_SECOND,
			SPE_BYTES_PER_SECOND);
	assert_int_equal(kept_at(&thinner, &now_ns, 20 << 20), 20 << 20);
	assert_int_equal(thinner.greatest_stride, 3);
}

static void read_every_fifth(struct scanned *read, struct scenario *s, const struct buffer *trace,
			     size_t wrap)
{
	SCOPED(spe_thinner) thinner = { .recent_bytes = 9.0 * SPE_BYTES_PER_SECOND };
	struct aux_piece piece = { .bytes = { trace->bytes, trace->bytes + wrap },
				   .sizes = { wrap, trace->size - wrap } };

	spe_thinner_apply(&thinner, &piece, 0);
	scenario_aux(s, .bytes = piece.bytes[0], .size = piece.sizes[0]);
	scanned_read(read, s);
}

TEST(whole_records_are_kept_across_padding_alignment_and_the_end_of_the_buffer)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED(scanned) read = { 0 };
	SCOPED(buffer) trace = { 0 };
	size_t wrap = 0;

	for (uint64_t i = 1; i <= 100; i++) {
		if (i % 10 == 0)
			spe_put_alignment(&trace, 16);
		put_access(&trace, i, 0);
		spe_put_padding(&trace, i % 7);
		wrap = i == 42 ? trace.size : wrap;
	}
	read_every_fifth(&read, &s, &trace, wrap);
	assert_int_equal(read.samples.count, 20);
	for (size_t i = 0; i < 20; i++)
		assert_int_equal(read.samples.items[i].addr, SCENARIO_HEAP + 5 * (i + 1));
	assert_int_equal(read.notes.list.count, 0);
}

TEST(what_follows_damage_is_left_to_the_decoder)
{
	SCOPED(scenario) s = { .source = SCENARIO_SPE };
	SCOPED(scanned) read = { 0 };
	SCOPED(buffer) trace = { 0 };

	for (uint64_t i = 1; i <= 13; i++) {
		put_access(&trace, i, 0);
		if (i == 10)
			buffer_add_u8(&trace, 0xff);
	}
	read_every_fifth(&read, &s, &trace, trace.size);
	assert_int_equal(read.samples.count, 2 + 3);
	assert_int_equal(read.notes.list.count, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_rate_is_bounded_and_thinning_ends_with_the_load),
		cmocka_unit_test(
			whole_records_are_kept_across_padding_alignment_and_the_end_of_the_buffer),
		cmocka_unit_test(what_follows_damage_is_left_to_the_decoder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
