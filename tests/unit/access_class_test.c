// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include <linux/perf_event.h>

#include "arch/arm64/spe_source.h"
#include "util/base/macros.h"
#include "util/sample/access_class.h"

#define LOAD PERF_MEM_S(OP, LOAD)
#define STORE PERF_MEM_S(OP, STORE)
#define LVL(name) PERF_MEM_S(LVL, name)
#define NUMBER(name) PERF_MEM_S(LVLNUM, name)
#define SNOOP(name) PERF_MEM_S(SNOOP, name)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)
#define SAME_NODE PERF_MEM_S(HOPS, 0)

TEST(each_vendors_source_has_one_class)
{
	static const struct {
		const char *what;
		uint64_t data_src;
		enum access_class class;
	} cases[] = {
		{ "Skylake remote HITM", LOAD | LVL(HIT) | NUMBER(ANY_CACHE) | REMOTE | SNOOP(HITM),
		  CLASS_LOAD_REMOTE_HITM },
		{ "Skylake remote forward",
		  LOAD | LVL(HIT) | NUMBER(ANY_CACHE) | REMOTE | PERF_MEM_S(SNOOPX, FWD),
		  CLASS_LOAD_REMOTE_CACHE },
		{ "Skylake remote DRAM", LOAD | LVL(HIT) | NUMBER(RAM) | REMOTE,
		  CLASS_LOAD_REMOTE_DRAM },
		{ "Sandy Bridge remote DRAM", LOAD | LVL(HIT) | LVL(REM_RAM1) | NUMBER(L3) | REMOTE,
		  CLASS_LOAD_REMOTE_DRAM },
		{ "remote HITM by level bits", LOAD | LVL(HIT) | LVL(REM_CCE1) | SNOOP(HITM),
		  CLASS_LOAD_REMOTE_HITM },
		{ "L3 and remote together",
		  LOAD | LVL(HIT) | LVL(L3) | LVL(REM_CCE1) | REMOTE | SNOOP(HITM),
		  CLASS_LOAD_REMOTE_HITM },
		{ "Lion Cove L3 miss with HITM",
		  LOAD | LVL(MISS) | LVL(L3) | NUMBER(L3) | SNOOP(HITM), CLASS_LOAD_LOCAL_HITM },
		{ "unknown L3 miss", LOAD | LVL(MISS) | NUMBER(L3), CLASS_LOAD_MISS },
		{ "fill buffer, bits only", LOAD | LVL(HIT) | LVL(LFB), CLASS_LOAD_FILL_BUFFER },
		{ "Zen 2 HITM", LOAD | LVL(HIT) | LVL(L3) | LVL(REM_CCE1) | SNOOP(HITM),
		  CLASS_LOAD_LOCAL_HITM },
		{ "Zen 4 near complex",
		  LOAD | LVL(HIT) | LVL(REM_CCE1) | REMOTE | SAME_NODE | SNOOP(HITM),
		  CLASS_LOAD_REMOTE_HITM },
		{ "Zen 4 CXL", LOAD | NUMBER(CXL), CLASS_LOAD_LOCAL_DRAM },
		{ "POWER core of the same chip",
		  LOAD | LVL(HIT) | LVL(L2) | REMOTE | SAME_NODE | SNOOP(HITM),
		  CLASS_LOAD_LOCAL_HITM },
		{ "no level", LOAD | LVL(NA) | NUMBER(NA), CLASS_LOAD_UNKNOWN },
		{ "store hit", STORE | LVL(HIT) | LVL(L1), CLASS_STORE_L1_HIT },
		{ "store miss", STORE | LVL(MISS) | LVL(L1), CLASS_STORE_L1_MISS },
		{ "store served by L3", STORE | LVL(HIT) | LVL(L3) | NUMBER(L3),
		  CLASS_STORE_L1_MISS },
		{ "IBS arithmetic", PERF_MEM_S(OP, NA), CLASS_NO_ACCESS },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (access_classify(cases[i].data_src, true).class != cases[i].class)
			fail_msg("%s is of class %d", cases[i].what,
				 access_classify(cases[i].data_src, true).class);
}

TEST(an_access_without_an_address_counts_in_no_level)
{
	struct access_counts counts = { 0 };

	access_count(&counts, access_classify(LOAD | LVL(HIT) | LVL(L3) | SNOOP(HITM), false), 3);
	assert_int_equal(counts_get(&counts, COUNTER_LOADS), 3);
	assert_int_equal(counts_get(&counts, COUNTER_HITM), 0);
	assert_int_equal(counts.snooped, 0);
}

TEST(a_store_with_a_hitm_is_evidence_but_no_load)
{
	struct access_kind kind = access_classify(STORE | LVL(HIT) | LVL(L3) | SNOOP(HITM), true);

	assert_true(kind.snooped);
	assert_int_equal(kind.class, CLASS_STORE_L1_MISS);
}

TEST(another_core_complex_of_zen_4_is_remote_to_perf_but_of_the_same_node)
{
	const uint64_t hitm = LOAD | LVL(HIT) | SNOOP(HITM) | PERF_MEM_S(LVLNUM, ANY_CACHE) |
			      PERF_MEM_S(REMOTE, REMOTE);
	struct access_kind near = access_classify(hitm | LVL(REM_CCE1) | PERF_MEM_S(HOPS, 0), true);
	struct access_kind far = access_classify(hitm | LVL(REM_CCE2) | PERF_MEM_S(HOPS, 1), true);

	assert_int_equal(near.class, CLASS_LOAD_REMOTE_HITM);
	assert_int_equal(far.class, CLASS_LOAD_REMOTE_HITM);
	assert_true(near.same_node);
	assert_false(far.same_node);
	assert_false(access_classify(hitm | LVL(REM_CCE1), true).same_node);
}

TEST(each_arm_family_has_its_own_codes)
{
	enum {
		N1 = 0x410fd0c0,
		HIP12 = 0x480fd060,
		OTHER = 0x410fd8e0
	};
	static const struct {
		uint64_t midr;
		uint32_t events, code;
		enum access_class class;
	} cases[] = {
		{ N1, 0, 0x0, CLASS_LOAD_L1 },
		{ N1, 0, 0x9, CLASS_LOAD_PEER_L2 },
		{ N1, 0, 0xa, CLASS_LOAD_PEER_LLC },
		{ N1, 0, 0xb, CLASS_LOAD_LLC },
		{ N1, 0, 0xd, CLASS_LOAD_REMOTE_PEER },
		{ N1, 0, 0xe, CLASS_LOAD_LOCAL_DRAM },
		{ N1, 0x31e, SPE_NO_DATA_SOURCE, CLASS_LOAD_MISS },
		{ N1, 0, SPE_NO_DATA_SOURCE, CLASS_LOAD_UNKNOWN },
		{ 0x410fd830, 0, 0x9, CLASS_LOAD_PEER_L2 },
		{ 0x6d0fd490, 0, 0x9, CLASS_LOAD_PEER_L2 },
		{ 0xc00fac40, 0, 0x0, CLASS_LOAD_PEER_L2 },
		{ 0xc00fac40, 0, 0x8, CLASS_LOAD_L1 },
		{ HIP12, 0, 1, CLASS_LOAD_LOCAL_HITM },
		{ HIP12, 0, 6, CLASS_LOAD_REMOTE_PEER },
		{ HIP12, 0, 9, CLASS_LOAD_REMOTE_DRAM },
		{ OTHER, 0x16, 0x9, CLASS_LOAD_L1 },
		{ OTHER, 0x11e, 0x9, CLASS_LOAD_LLC },
		{ OTHER, 0x11e | 1 << 21 | 1 << 23, 0, CLASS_LOAD_LOCAL_HITM },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		uint64_t source = spe_data_src(spe_family_of(cases[i].midr), 0, cases[i].events,
					       cases[i].code);

		if (access_classify(source, true).class != cases[i].class)
			fail_msg("case %zu is of class %d", i, access_classify(source, true).class);
	}
}

TEST(an_spe_atomic_is_a_locked_write_and_keeps_its_snoop)
{
	const struct spe_family *n1 = spe_family_of(0x410fd0c0);

	for (uint8_t operation = 0x06; operation <= 0x07; operation++) {
		struct access_kind kind =
			access_classify(spe_data_src(n1, operation, 0x16, 9), true);

		assert_true(kind.locked && kind.writes && kind.snooped);
	}
	assert_false(access_classify(spe_data_src(n1, 0x01, 0x16, 9), true).snooped);
	assert_false(access_classify(spe_data_src(n1, 0x12, 0x16, 0), true).locked);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_vendors_source_has_one_class),
		cmocka_unit_test(an_access_without_an_address_counts_in_no_level),
		cmocka_unit_test(a_store_with_a_hitm_is_evidence_but_no_load),
		cmocka_unit_test(
			another_core_complex_of_zen_4_is_remote_to_perf_but_of_the_same_node),
		cmocka_unit_test(each_arm_family_has_its_own_codes),
		cmocka_unit_test(an_spe_atomic_is_a_locked_write_and_keeps_its_snoop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
