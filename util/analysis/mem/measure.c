// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/measure.h"

#include "util/analysis/mem/locality.h"
#include "util/sample/access_class.h"

#define SOURCE_OF(sample) ((union perf_mem_data_src){ .val = (sample)->data_src })

/* The position of @value, or @count: that of the last part, "Other". */
static size_t position_in(unsigned value, const unsigned *values, size_t count)
{
	size_t position = 0;

	while (position < count && values[position] != value)
		position++;
	return position;
}

static const struct measure_part op_parts[] = {
	{ "op_load", "Load" },	     { "op_store", "Store" }, { "op_load_store", "Ld+St" },
	{ "op_prefetch", "Pfetch" }, { "op_exec", "Exec" },   { "op_other", "Other" },
};

static size_t op_of(const struct machine *machine UNUSED, const struct mem_sample *sample)
{
	static const unsigned ops[] = { PERF_MEM_OP_LOAD, PERF_MEM_OP_STORE,
					PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE, PERF_MEM_OP_PFETCH,
					PERF_MEM_OP_EXEC };

	return position_in(SOURCE_OF(sample).mem_op, ops, COUNT_OF(ops));
}

static const struct measure_part cache_parts[] = {
	{ "cache_l1", "L1" },	    { "cache_l2", "L2" },	  { "cache_l3", "L3" },
	{ "cache_l4", "L4" },	    { "cache_l1_buf", "L1-buf" }, { "cache_l2_buf", "L2-buf" },
	{ "cache_other", "Other" },
};

static size_t cache_of(const struct machine *machine UNUSED, const struct mem_sample *sample)
{
	static const unsigned levels[] = { PERF_MEM_LVLNUM_L1,	PERF_MEM_LVLNUM_L2,
					   PERF_MEM_LVLNUM_L3,	PERF_MEM_LVLNUM_L4,
					   PERF_MEM_LVLNUM_LFB, LEVEL_L2_MISS_BUFFER };

	return position_in(access_level(sample->data_src), levels, COUNT_OF(levels));
}

static const struct measure_part memory_parts[] = {
	{ "memory_ram", "RAM" },     { "memory_msc", "MSC" }, { "memory_uncached", "Uncach" },
	{ "memory_cxl", "CXL" },     { "memory_io", "IO" },   { "memory_pmem", "PMEM" },
	{ "memory_other", "Other" },
};

static size_t memory_of(const struct machine *machine UNUSED, const struct mem_sample *sample)
{
	static const unsigned levels[] = { PERF_MEM_LVLNUM_RAM, LEVEL_MEMORY_SIDE_CACHE,
					   LEVEL_UNCACHED,	PERF_MEM_LVLNUM_CXL,
					   PERF_MEM_LVLNUM_IO,	PERF_MEM_LVLNUM_PMEM };

	return position_in(access_level(sample->data_src), levels, COUNT_OF(levels));
}

static const struct measure_part snoop_parts[] = {
	{ "snoop_hit", "Hit" },
	{ "snoop_hitm", "HitM" },
	{ "snoop_miss", "Miss" },
	{ "snoop_other", "Other" },
};

static size_t snoop_of(const struct machine *machine UNUSED, const struct mem_sample *sample)
{
	static const unsigned snoops[] = { PERF_MEM_SNOOP_HIT, PERF_MEM_SNOOP_HITM,
					   PERF_MEM_SNOOP_MISS };

	return position_in(SOURCE_OF(sample).mem_snoop, snoops, COUNT_OF(snoops));
}

static const struct measure_part tlb_parts[] = {
	{ "dtlb_l1_hit", "L1-Hit" }, { "dtlb_l2_hit", "L2-Hit" }, { "dtlb_any_hit", "L?-Hit" },
	{ "dtlb_miss", "Miss" },     { "dtlb_other", "Other" },
};

static size_t tlb_of(const struct machine *machine UNUSED, const struct mem_sample *sample)
{
	enum {
		HIT = PERF_MEM_TLB_HIT,
		L1 = PERF_MEM_TLB_L1,
		L2 = PERF_MEM_TLB_L2,
		MISS = PERF_MEM_TLB_MISS
	};
	static const unsigned outcomes[] = { HIT | L1, HIT | L2, HIT | L1 | L2, MISS };
	unsigned tlb = SOURCE_OF(sample).mem_dtlb;

	return position_in(tlb & MISS ? MISS : tlb, outcomes, COUNT_OF(outcomes));
}

static const struct measure_part numa_parts[] = {
	[LOCALITY_LOCAL_CACHE] = { "numa_local_cache", "LclCache" },
	[LOCALITY_LOCAL_MEMORY] = { "numa_local_ram", "LclRAM" },
	[LOCALITY_REMOTE_CACHE] = { "numa_remote_cache", "RmtCache" },
	[LOCALITY_REMOTE_MEMORY] = { "numa_remote_ram", "RmtRAM" },
	[LOCALITY_UNKNOWN] = { "numa_other", "Other" },
};

static size_t numa_of(const struct machine *machine, const struct mem_sample *sample)
{
	return locality_of(machine, sample);
}

static size_t unless_local(const struct machine *machine, const struct mem_sample *sample)
{
	return locality_of(machine, sample) > LOCALITY_LOCAL_MEMORY;
}

static size_t unless_remote(const struct machine *machine, const struct mem_sample *sample)
{
	enum locality locality = locality_of(machine, sample);

	return locality != LOCALITY_REMOTE_CACHE && locality != LOCALITY_REMOTE_MEMORY;
}

#define DEFINE_UNLESS_MODE(name, mode)                                                            \
	static size_t name(const struct machine *machine UNUSED, const struct mem_sample *sample) \
	{                                                                                         \
		return (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) != (mode);                  \
	}

DEFINE_UNLESS_MODE(unless_kernel, PERF_RECORD_MISC_KERNEL)
DEFINE_UNLESS_MODE(unless_user, PERF_RECORD_MISC_USER)
DEFINE_UNLESS_MODE(unless_guest_kernel, PERF_RECORD_MISC_GUEST_KERNEL)
DEFINE_UNLESS_MODE(unless_guest_user, PERF_RECORD_MISC_GUEST_USER)

#define BREAKDOWN(sorter, list) FORM_BREAKDOWN, AMOUNT_COST, (sorter), (list), COUNT_OF(list)

const struct mem_measure mem_measures[] = {
	{ "overhead", "Overhead", FORM_OVERHEAD, AMOUNT_COST },
	{ "overhead_sys", "sys", FORM_OVERHEAD, AMOUNT_COST, unless_kernel },
	{ "overhead_us", "usr", FORM_OVERHEAD, AMOUNT_COST, unless_user },
	{ "overhead_guest_sys", "guest sys", FORM_OVERHEAD, AMOUNT_COST, unless_guest_kernel },
	{ "overhead_guest_us", "guest usr", FORM_OVERHEAD, AMOUNT_COST, unless_guest_user },
	{ "overhead_children", .why_refused = "as in perf's memory report, callers get no share" },
	{ "latency",
	  .why_refused = "perf means wall time by it; for cycles use weight1, p50 or p99" },
	{ "latency_children", .why_refused = "as in perf's memory report, callers get no share" },
	{ "sample", "Samples", FORM_TOTAL, AMOUNT_SAMPLES },
	{ "period", "Period", FORM_TOTAL, AMOUNT_PERIOD },
	{ "weight1", "Weight1", FORM_MEAN, AMOUNT_WEIGHT },
	{ "weight2", "Weight2", FORM_MEAN, AMOUNT_WEIGHT2 },
	{ "weight3", "Weight3", FORM_MEAN, AMOUNT_WEIGHT3 },
	{ "ins_lat", "Weight2", FORM_MEAN, AMOUNT_WEIGHT2 },
	{ "retire_lat", "Weight3", FORM_MEAN, AMOUNT_WEIGHT3 },
	{ "p_stage_cyc", "Weight3", FORM_MEAN, AMOUNT_WEIGHT3 },
	{ "op", "Mem Op", BREAKDOWN(op_of, op_parts) },
	{ "cache", "Cache", BREAKDOWN(cache_of, cache_parts) },
	{ "memory", "Memory", BREAKDOWN(memory_of, memory_parts) },
	{ "snoop", "Snoop", BREAKDOWN(snoop_of, snoop_parts) },
	{ "dtlb", "D-TLB", BREAKDOWN(tlb_of, tlb_parts) },

	{ "issue_lat", "Issue", FORM_MEAN, AMOUNT_WEIGHT2, .own = true },
	{ "translation_lat", "Translation", FORM_MEAN, AMOUNT_WEIGHT3, .own = true },
	{ "p50", "p50", FORM_PERCENTILE, .percent = 50, .own = true },
	{ "p90", "p90", FORM_PERCENTILE, .percent = 90, .own = true },
	{ "p99", "p99", FORM_PERCENTILE, .percent = 99, .own = true },
	{ "max_lat", "Max", FORM_PERCENTILE, .percent = 100, .own = true },
	{ "numa", "Served from", BREAKDOWN(numa_of, numa_parts), .own = true },
	{ "local", "Local", FORM_TOTAL, AMOUNT_SAMPLES, unless_local, .own = true },
	{ "remote", "Remote", FORM_TOTAL, AMOUNT_SAMPLES, unless_remote, .own = true },
	{ 0 },
};
