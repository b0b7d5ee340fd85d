// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_dumper.h"

#include "tests/support/spe_encoder.h"
#include "tests/support/unit.h"
#include "util/base/scoped.h"

/* Describes each packet of @trace, with a bar after it, and empties the trace. */
static void assert_dump(struct buffer *trace, const char *wanted)
{
	SCOPED(buffer) all = { 0 };

	for (size_t at = 0; at < trace->size;) {
		SCOPED(buffer) text = { 0 };

		at += spe_dumper.describe(
			NULL, cursor_of(trace->bytes + at, trace->size - at, false), at, &text);
		buffer_printf(&all, "%s|", buffer_text(&text));
	}
	assert_string_equal(buffer_text(&all), wanted);
	trace->size = 0;
}

TEST(a_record_reads_as_in_perf)
{
	SCOPED(buffer) trace = { 0 };

	spe_put_record(&trace, .ip = 0xffff800010, .context = 0x5f80, .events = 0x16, .latency = 12,
		       .issue_latency = 4, .addr = 0x1000, .translation_latency = 1,
		       .phys_addr = 0x2000, .has_source = true, .source = 9, .ticks = 77,
		       .size = 80);
	assert_dump(&trace, "PC 0xffff800010 el0 ns=1|CONTEXT 0x5f80 el2|LD GP-REG|"
			    "EV RETIRED L1D-ACCESS TLB-ACCESS|LAT 4 ISSUE|LAT 12 TOT|VA 0x1000|"
			    "LAT 1 XLAT|PA 0x2000 ns=1 ch=0 pat=0|DATA-SOURCE 9|PAD|PAD|TS 77|");
	spe_put_record(&trace, .kind = SPE_PUT_BRANCH, .subclass = 3, .target = UINT64_MAX);
	assert_dump(&trace, "B COND IND|TGT 0xffffffffffffff el1 ns=1|END|");
}

TEST(every_kind_of_operation_is_named)
{
	static const uint8_t operations[][2] = {
		{ 0, 0x00 }, { 0, 0x01 }, { 0, 0x2e }, { 1, 0x05 }, { 1, 0x17 }, { 1, 0x0a },
		{ 1, 0x9c }, { 1, 0x10 }, { 1, 0x25 }, { 1, 0x50 }, { 2, 0x10 }, { 3, 0x00 }
	};
	SCOPED(buffer) trace = { 0 };

	for (size_t i = 0; i < COUNT_OF(operations); i++)
		spe_put_operation(&trace, operations[i][0], operations[i][1]);
	assert_dump(&trace, "OTHER INSN-OTHER|OTHER COND-SELECT|SVE-OTHER EVLEN 128 FP PRED|"
			    "ST SIMD-FP|ST AT AR|LD EXCL|LD EVLEN 64 PRED SG|LD UNSPEC-REG|"
			    "ST MEMSET|LD OP-TYPE 0x50 (1)|B CR-RET|OP-TYPE 0x0 (3)|");
}

TEST(long_headers_and_wide_payloads_lose_nothing)
{
	SCOPED(buffer) trace = { 0 };

	spe_put_counter(&trace, SPE_PUT_EXTENDED, 5);
	spe_put_alignment(&trace, 16);
	spe_put_counter(&trace, 30, 6);
	spe_put_address(&trace, 9, 7);
	spe_put_events(&trace, UINT64_C(1) << 48 | 1 << 21, 8);
	spe_put_source(&trace, 1 << 20, 4);
	assert_dump(&trace,
		    "LAT 5 TOT|PAD|LAT 6 (30)|ADDR 0x7 (9)|EV HITM BIT48|DATA-SOURCE 1048576|");
}

TEST(damage_is_shown_and_stepped_over)
{
	SCOPED(buffer) trace = { 0 };

	buffer_add_u8(&trace, 0x05);
	spe_put_end(&trace);
	spe_put_timestamp(&trace, 1);
	trace.size--;
	assert_dump(&trace, "Bad packet!|END|Incomplete packet!|");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_reads_as_in_perf),
		cmocka_unit_test(every_kind_of_operation_is_named),
		cmocka_unit_test(long_headers_and_wide_payloads_lose_nothing),
		cmocka_unit_test(damage_is_shown_and_stepped_over),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
