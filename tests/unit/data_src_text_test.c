// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

#include "tests/support/unit.h"
#include "util/base/scoped.h"
#include "util/sample/data_src_text.h"

#define LEVEL(name) PERF_MEM_S(LVL, name)
#define NUMBER(value) ((uint64_t)(value) << PERF_MEM_LVLNUM_SHIFT)
#define HOPS(value) ((uint64_t)(value) << PERF_MEM_HOPS_SHIFT)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)

static const struct {
	enum data_src_part part;
	uint64_t data_src;
	const char *text;
} cases[] = {
	{ DATA_SRC_LEVEL, 0, "N/A" },
	{ DATA_SRC_LEVEL, LEVEL(NA) | NUMBER(15), "N/A" },
	{ DATA_SRC_LEVEL, LEVEL(HIT), "N/A" },
	{ DATA_SRC_LEVEL, LEVEL(HIT) | LEVEL(L1) | NUMBER(1), "L1 hit" },
	{ DATA_SRC_LEVEL, LEVEL(HIT) | LEVEL(MISS) | NUMBER(3), "L3 hit" },
	{ DATA_SRC_LEVEL, NUMBER(9), "CXL" },
	{ DATA_SRC_LEVEL, LEVEL(MISS) | LEVEL(L1) | LEVEL(L2), "L1 or L2 miss" },
	{ DATA_SRC_LEVEL, LEVEL(HIT) | LEVEL(REM_CCE1) | REMOTE, "Remote Cache (1 hop) hit" },
	{ DATA_SRC_LEVEL, LEVEL(HIT) | NUMBER(13) | REMOTE | HOPS(2),
	  "Remote node, same socket RAM hit" },
	{ DATA_SRC_LEVEL, NUMBER(14) | HOPS(7), "PMEM" },
	{ DATA_SRC_SNOOP, 0, "N/A" },
	{ DATA_SRC_SNOOP, PERF_MEM_S(SNOOP, HITM) | PERF_MEM_S(SNOOPX, PEER), "HitM or Peer" },
	{ DATA_SRC_TLB, PERF_MEM_S(TLB, MISS) | PERF_MEM_S(TLB, WK), "Walker miss" },
	{ DATA_SRC_TLB, PERF_MEM_S(TLB, HIT), "N/A hit" },
	{ DATA_SRC_LOCKED, PERF_MEM_S(LOCK, LOCKED), "Yes" },
	{ DATA_SRC_LOCKED, PERF_MEM_S(LOCK, NA) | PERF_MEM_S(LOCK, LOCKED), "N/A" },
	{ DATA_SRC_BLOCKED, PERF_MEM_S(BLK, DATA) | PERF_MEM_S(BLK, ADDR), "Data Addr" },
	{ DATA_SRC_BLOCKED, PERF_MEM_S(BLK, NA) | PERF_MEM_S(BLK, ADDR), "N/A" },
	{ DATA_SRC_REGION, 2ULL << 46, "Local-shared-cache" },
	{ DATA_SRC_REGION, 15ULL << 46, "Mem-7" },
	{ DATA_SRC_REGION, 31ULL << 46, "N/A" },
};

TEST(each_part_has_perfs_words)
{
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(buffer) text = { 0 };

		data_src_part_text(&text, cases[i].data_src, cases[i].part);
		assert_string_equal(buffer_text(&text), cases[i].text);
	}
}

TEST(a_skylake_load_reads_as_in_perf_script)
{
	SCOPED(buffer) text = { 0 };

	data_src_text(&text, 0x11868100242);
	assert_string_equal(buffer_text(&text),
			    "|OP LOAD|LVL LFB/MAB hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A");
}

TEST(a_memory_region_comes_last)
{
	SCOPED(buffer) text = { 0 };

	data_src_text(&text, 0x11868100242 | 8ULL << 46);
	assert_string_equal(strstr(buffer_text(&text), "|BLK"), "|BLK  N/A|Region Mem-0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_part_has_perfs_words),
		cmocka_unit_test(a_memory_region_comes_last),
		cmocka_unit_test(a_skylake_load_reads_as_in_perf_script),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
