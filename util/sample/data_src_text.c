// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/data_src_text.h"

#include <linux/perf_event.h>
#include <stdbool.h>

enum {
	SNOOP_BIT_COUNT = 5, /* the extended snoop bits follow these in snoop_bits */
	REGION_SHIFT = 46, /* older kernel headers lack the field */
	REGION_COUNT = 32,
};

/* Names of bits, from bit 0. A bit without a name is worded apart. */
static const char *const level_bits[] = {
	[3] = "L1",
	"LFB/MAB",
	"L2",
	"L3",
	"Local RAM",
	"Remote RAM (1 hop)",
	"Remote RAM (2 hops)",
	"Remote Cache (1 hop)",
	"Remote Cache (2 hops)",
	"I/O",
	"Uncached",
};
static const char *const snoop_bits[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };
static const char *const tlb_bits[] = { "N/A", [3] = "L1", "L2", "Walker", "Fault" };
static const char *const blocked_bits[] = { [1] = "Data", "Addr" };

/* Names of numbers. */
static const char *const level_numbers[PERF_MEM_LVLNUM_NA] = {
	[1] = "L1",	     "L2",	"L3",	    "L4",   "L2 MHB",
	"Memory-side Cache", "L0",	"Uncached", "CXL",  "I/O",
	"Any cache",	     "LFB/MAB", "RAM",	    "PMEM",
};
static const char *const hop_numbers[8] = {
	[1] = "core, same node",
	"node, same socket",
	"socket, same board",
	"board",
};

static const char *const region_numbers[REGION_COUNT] = {
	[2] = "Local-shared-cache",
	"Local-non-shared-cache",
	"Other-IO",
	"Other-shared-cache",
	"Other-non-shared-cache",
	"MMIO",
	"Mem-0",
	"Mem-1",
	"Mem-2",
	"Mem-3",
	"Mem-4",
	"Mem-5",
	"Mem-6",
	"Mem-7",
};

/* Returns false, having appended "N/A", if no set bit has a name. */
static bool add_bit_names(struct buffer *out, uint64_t bits, const char *const *names, size_t count,
			  const char *separator)
{
	size_t start = out->size;

	for (size_t bit = 0; bit < count; bit++)
		if ((bits >> bit & 1) && names[bit])
			buffer_printf(out, "%s%s", out->size > start ? separator : "", names[bit]);
	if (out->size > start)
		return true;
	buffer_add_text(out, "N/A");
	return false;
}

static void add_op(struct buffer *out, union perf_mem_data_src source)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };

	buffer_add_text(out, source.mem_op ? names[__builtin_ctz(source.mem_op)] : "No");
}

static void add_numbered_level(struct buffer *out, union perf_mem_data_src source)
{
	if (source.mem_remote)
		buffer_add_text(out, "Remote ");
	if (hop_numbers[source.mem_hops])
		buffer_printf(out, "%s ", hop_numbers[source.mem_hops]);
	buffer_add_text(out, level_numbers[source.mem_lvl_num]);
}

static void add_level(struct buffer *out, union perf_mem_data_src source)
{
	if (source.mem_lvl_num && source.mem_lvl_num != PERF_MEM_LVLNUM_NA)
		add_numbered_level(out, source);
	else if (!add_bit_names(out, source.mem_lvl, level_bits, COUNT_OF(level_bits), " or "))
		return;
	if (source.mem_lvl & PERF_MEM_LVL_HIT)
		buffer_add_text(out, " hit");
	else if (source.mem_lvl & PERF_MEM_LVL_MISS)
		buffer_add_text(out, " miss");
}

static void add_snoop(struct buffer *out, union perf_mem_data_src source)
{
	add_bit_names(out, source.mem_snoop | source.mem_snoopx << SNOOP_BIT_COUNT, snoop_bits,
		      COUNT_OF(snoop_bits), " or ");
}

static void add_tlb(struct buffer *out, union perf_mem_data_src source)
{
	add_bit_names(out, source.mem_dtlb, tlb_bits, COUNT_OF(tlb_bits), " or ");
	if (source.mem_dtlb & PERF_MEM_TLB_HIT)
		buffer_add_text(out, " hit");
	if (source.mem_dtlb & PERF_MEM_TLB_MISS)
		buffer_add_text(out, " miss");
}

static void add_locked(struct buffer *out, union perf_mem_data_src source)
{
	if (source.mem_lock & PERF_MEM_LOCK_NA)
		buffer_add_text(out, "N/A");
	else
		buffer_add_text(out, source.mem_lock & PERF_MEM_LOCK_LOCKED ? "Yes" : "No");
}

static void add_blocked(struct buffer *out, union perf_mem_data_src source)
{
	add_bit_names(out, source.mem_blk & PERF_MEM_BLK_NA ? 0 : source.mem_blk, blocked_bits,
		      COUNT_OF(blocked_bits), " ");
}

static unsigned region_of(uint64_t data_src)
{
	return (data_src >> REGION_SHIFT) % REGION_COUNT;
}

static void add_region(struct buffer *out, union perf_mem_data_src source)
{
	const char *name = region_numbers[region_of(source.val)];

	buffer_add_text(out, name ? name : "N/A");
}

static const struct {
	const char *label;
	void (*add)(struct buffer *out, union perf_mem_data_src source);
} parts[DATA_SRC_PARTS] = {
	[DATA_SRC_OP] = { "|OP ", add_op },
	[DATA_SRC_LEVEL] = { "|LVL ", add_level },
	[DATA_SRC_SNOOP] = { "|SNP ", add_snoop },
	[DATA_SRC_TLB] = { "|TLB ", add_tlb },
	[DATA_SRC_LOCKED] = { "|LCK ", add_locked },
	[DATA_SRC_BLOCKED] = { "|BLK  ", add_blocked },
	[DATA_SRC_REGION] = { "|Region ", add_region },
};

void data_src_part_text(struct buffer *out, uint64_t data_src, enum data_src_part part)
{
	parts[part].add(out, (union perf_mem_data_src){ .val = data_src });
}

void data_src_text(struct buffer *out, uint64_t data_src)
{
	for (enum data_src_part part = 0; part < DATA_SRC_PARTS; part++) {
		if (part == DATA_SRC_REGION && !region_of(data_src))
			continue;
		buffer_add_text(out, parts[part].label);
		data_src_part_text(out, data_src, part);
	}
}
