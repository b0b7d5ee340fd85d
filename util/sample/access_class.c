// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/access_class.h"

#include <linux/perf_event.h>

#include "util/base/macros.h"

enum {
	REMOTE_RAM_BITS = PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2,
	REMOTE_CACHE_BITS = PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2,
	LOCAL_CACHE_BITS = PERF_MEM_LVL_L1 | PERF_MEM_LVL_LFB | PERF_MEM_LVL_L2 | PERF_MEM_LVL_L3,
};

static unsigned level_of(union perf_mem_data_src source)
{
	static const struct {
		unsigned bits, level;
	} by_bits[] = {
		{ PERF_MEM_LVL_UNC, LEVEL_UNCACHED },
		{ PERF_MEM_LVL_IO, PERF_MEM_LVLNUM_IO },
		{ PERF_MEM_LVL_LFB, PERF_MEM_LVLNUM_LFB },
		{ PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1 },
		{ PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2 },
		{ PERF_MEM_LVL_L3, PERF_MEM_LVLNUM_L3 },
		{ PERF_MEM_LVL_LOC_RAM, PERF_MEM_LVLNUM_RAM },
		{ REMOTE_CACHE_BITS, PERF_MEM_LVLNUM_ANY_CACHE },
	};

	/* Sandy Bridge numbers its remote DRAM as level 3. */
	if (source.mem_lvl & REMOTE_RAM_BITS)
		return PERF_MEM_LVLNUM_RAM;
	if (source.mem_lvl_num && source.mem_lvl_num != PERF_MEM_LVLNUM_NA)
		return source.mem_lvl_num;
	for (size_t i = 0; i < COUNT_OF(by_bits); i++)
		if (source.mem_lvl & by_bits[i].bits)
			return by_bits[i].level;
	return PERF_MEM_LVLNUM_NA;
}

unsigned access_level(uint64_t data_src)
{
	return level_of((union perf_mem_data_src){ .val = data_src });
}

static bool is_remote(union perf_mem_data_src source)
{
	/* POWER sets the remote bit for another core of the same chip; the hop count tells. */
	if (source.mem_lvl & LOCAL_CACHE_BITS)
		return source.mem_remote && source.mem_hops != PERF_MEM_HOPS_0;
	return source.mem_remote || (source.mem_lvl & (REMOTE_RAM_BITS | REMOTE_CACHE_BITS));
}

static bool only_missed(union perf_mem_data_src source)
{
	return (source.mem_lvl & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS)) == PERF_MEM_LVL_MISS;
}

static enum access_class class_of_level(unsigned level, bool remote)
{
	switch (level) {
	case LEVEL_L0:
	case PERF_MEM_LVLNUM_L1:
		return CLASS_LOAD_L1;
	case PERF_MEM_LVLNUM_LFB:
	case LEVEL_L2_MISS_BUFFER:
		return CLASS_LOAD_FILL_BUFFER;
	case PERF_MEM_LVLNUM_L2:
		return remote ? CLASS_LOAD_REMOTE_CACHE : CLASS_LOAD_L2;
	case PERF_MEM_LVLNUM_L3:
	case PERF_MEM_LVLNUM_L4:
	case PERF_MEM_LVLNUM_ANY_CACHE:
	case LEVEL_MEMORY_SIDE_CACHE:
		return remote ? CLASS_LOAD_REMOTE_CACHE : CLASS_LOAD_LLC;
	case PERF_MEM_LVLNUM_RAM:
	case PERF_MEM_LVLNUM_PMEM:
	case PERF_MEM_LVLNUM_CXL:
		return remote ? CLASS_LOAD_REMOTE_DRAM : CLASS_LOAD_LOCAL_DRAM;
	case PERF_MEM_LVLNUM_IO:
		return CLASS_LOAD_IO;
	case LEVEL_UNCACHED:
		return CLASS_LOAD_UNCACHED;
	default:
		return CLASS_LOAD_UNKNOWN;
	}
}

static enum access_class class_of_load(union perf_mem_data_src source)
{
	bool remote = is_remote(source);

	if (source.mem_snoop & PERF_MEM_SNOOP_HITM)
		return remote ? CLASS_LOAD_REMOTE_HITM : CLASS_LOAD_LOCAL_HITM;
	if ((source.mem_snoopx & PERF_MEM_SNOOPX_PEER) && remote)
		return CLASS_LOAD_REMOTE_PEER;
	if (source.mem_snoopx & PERF_MEM_SNOOPX_PEER)
		return level_of(source) == PERF_MEM_LVLNUM_L2 ? CLASS_LOAD_PEER_L2 :
								CLASS_LOAD_PEER_LLC;
	return only_missed(source) ? CLASS_LOAD_MISS : class_of_level(level_of(source), remote);
}

static enum access_class class_of_store(union perf_mem_data_src source)
{
	unsigned level = level_of(source);

	if (level == PERF_MEM_LVLNUM_NA)
		return CLASS_STORE_UNKNOWN;
	if (level == LEVEL_UNCACHED)
		return CLASS_STORE_UNCACHED;
	if (level != PERF_MEM_LVLNUM_L1 || only_missed(source))
		return CLASS_STORE_L1_MISS;
	return source.mem_lvl & PERF_MEM_LVL_NA ? CLASS_STORE_UNKNOWN : CLASS_STORE_L1_HIT;
}

struct access_kind access_classify(uint64_t data_src, bool has_address)
{
	union perf_mem_data_src source = { .val = data_src };
	struct access_kind kind = {
		.class = CLASS_NO_ACCESS,
		.locked = source.mem_lock & PERF_MEM_LOCK_LOCKED,
		.blocked_data = source.mem_blk & PERF_MEM_BLK_DATA,
		.blocked_address = source.mem_blk & PERF_MEM_BLK_ADDR,
	};

	if (source.mem_op & PERF_MEM_OP_LOAD)
		kind.class = has_address ? class_of_load(source) : CLASS_LOAD_NO_ADDRESS;
	else if (source.mem_op & PERF_MEM_OP_STORE)
		kind.class = has_address ? class_of_store(source) : CLASS_STORE_NO_ADDRESS;
	if (kind.class == CLASS_NO_ACCESS || !has_address)
		return kind;
	kind.reads = kind.locked || (source.mem_op & PERF_MEM_OP_LOAD);
	kind.writes = kind.locked || (source.mem_op & PERF_MEM_OP_STORE);
	kind.snooped = (source.mem_snoop & PERF_MEM_SNOOP_HITM) ||
		       (source.mem_snoopx & PERF_MEM_SNOOPX_PEER);
	kind.same_node = is_remote(source) && source.mem_hops == PERF_MEM_HOPS_0;
	kind.dram_shared =
		(kind.class == CLASS_LOAD_LOCAL_DRAM || kind.class == CLASS_LOAD_REMOTE_DRAM) &&
		(source.mem_snoop & PERF_MEM_SNOOP_HIT);
	return kind;
}

void access_count(struct access_counts *counts, struct access_kind kind, uint64_t count)
{
	counts->classes[kind.class] += count;
	counts->locked += kind.locked * count;
	counts->blocked_data += kind.blocked_data * count;
	counts->blocked_address += kind.blocked_address * count;
	counts->dram_shared += kind.dram_shared * count;
	counts->snooped += kind.snooped * count;
}
