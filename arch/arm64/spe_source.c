// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_source.h"

#include <linux/perf_event.h>

#include "arch/arm64/spe_packet.h"

#define LEVEL(bit, number) (PERF_MEM_S(LVL, bit) | PERF_MEM_S(LVLNUM, number))
#define HIT(bit, number) (LEVEL(bit, number) | PERF_MEM_S(LVL, HIT))
#define SNOOP(what) PERF_MEM_S(SNOOP, what)
#define PEER PERF_MEM_S(SNOOPX, PEER)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)

#define OWN_L1 (HIT(L1, L1) | SNOOP(NONE))
#define OWN_L2 (HIT(L2, L2) | SNOOP(NONE))
#define OTHER_CORE (HIT(L2, L2) | PEER)
#define SYSTEM_CACHE (HIT(L3, L3) | SNOOP(HIT))
#define OTHER_CHIP (LEVEL(NA, NA) | REMOTE | PEER)
#define LOCAL_DRAM (HIT(LOC_RAM, RAM) | SNOOP(NONE))

enum {
	SOURCE_CODES = 32
};

struct spe_family {
	uint64_t by_code[SOURCE_CODES]; /* 0 for a code without a known meaning */
};

static const struct spe_family neoverse = { {
	[0x0] = OWN_L1,
	[0x8] = OWN_L2,
	[0x9] = OTHER_CORE,
	[0xa] = HIT(L3, L3) | PEER, /* own cluster */
	[0xb] = SYSTEM_CACHE,
	[0xc] = HIT(L3, L3) | PEER, /* another cluster */
	[0xd] = OTHER_CHIP,
	[0xe] = LOCAL_DRAM,
} };

static const struct spe_family ampere_one = { {
	[0x0] = OTHER_CORE,
	[0x3] = SYSTEM_CACHE,
	[0x5] = OTHER_CHIP,
	[0x7] = LOCAL_DRAM,
	[0x8] = OWN_L1,
	[0x9] = OWN_L2,
} };

static const struct spe_family hisilicon = { {
	[0] = OTHER_CORE,
	[1] = OTHER_CORE | SNOOP(HITM),
	[2] = SYSTEM_CACHE,
	[3] = HIT(L3, L3) | SNOOP(HITM),
	[4] = HIT(REM_CCE1, L3) | PEER, /* another cluster */
	[5] = HIT(REM_CCE1, L3) | PEER | SNOOP(HITM),
	[6] = LEVEL(REM_CCE2, ANY_CACHE) | REMOTE | PEER, /* another socket */
	[7] = LEVEL(REM_CCE2, ANY_CACHE) | REMOTE | PEER | SNOOP(HITM),
	[8] = LOCAL_DRAM,
	[9] = HIT(REM_RAM1, RAM) | REMOTE,
	[13] = HIT(IO, IO) | SNOOP(NONE),
	[16] = OWN_L2,
	[17] = HIT(L2, L2) | SNOOP(HITM),
	[18] = OWN_L1,
} };

static const struct core {
	uint8_t implementer;
	uint16_t part;
	const struct spe_family *family;
} cores[] = {
	{ 0x41, 0xd0c, &neoverse }, /* Neoverse N1 */
	{ 0x41, 0xd49, &neoverse }, /* Neoverse N2 */
	{ 0x41, 0xd40, &neoverse }, /* Neoverse V1 */
	{ 0x41, 0xd4f, &neoverse }, /* Neoverse V2 */
	{ 0x41, 0xd84, &neoverse }, /* Neoverse V3 */
	{ 0x41, 0xd83, &neoverse }, /* Neoverse V3AE */
	{ 0x41, 0xd44, &neoverse }, /* Cortex-X1 */
	{ 0x41, 0xd4c, &neoverse }, /* Cortex-X1C */
	{ 0x41, 0xd4e, &neoverse }, /* Cortex-X3 */
	{ 0x41, 0xd82, &neoverse }, /* Cortex-X4 */
	{ 0x41, 0xd85, &neoverse }, /* Cortex-X925 */
	{ 0x41, 0xd4b, &neoverse }, /* Cortex-A78C */
	{ 0x41, 0xd4d, &neoverse }, /* Cortex-A715 */
	{ 0x41, 0xd81, &neoverse }, /* Cortex-A720 */
	{ 0x41, 0xd89, &neoverse }, /* Cortex-A720AE */
	{ 0x41, 0xd87, &neoverse }, /* Cortex-A725 */
	{ 0x4e, 0x010, &neoverse }, /* NVIDIA Olympus */
	{ 0x6d, 0xd49, &neoverse }, /* Azure Cobalt 100, a Neoverse N2 under its owner's name */
	{ 0xc0, 0xac4, &ampere_one }, /* AmpereOne */
	{ 0x48, 0xd06, &hisilicon }, /* HIP12 */
};

const struct spe_family *spe_family_of(uint64_t midr)
{
	for (size_t i = 0; i < COUNT_OF(cores); i++)
		if (cores[i].implementer == (midr >> 24 & 0xff) &&
		    cores[i].part == (midr >> 4 & 0xfff))
			return cores[i].family;
	return NULL;
}

/* Without a known data source, a record's event bits still tell which caches it reached. */
static const struct cache_events {
	uint32_t access, miss;
	uint64_t level;
} caches[] = {
	{ SPE_EVENT_L1D_ACCESS, SPE_EVENT_L1D_REFILL, LEVEL(L1, L1) },
	{ SPE_EVENT_RECENTLY_FETCHED, 0, LEVEL(LFB, LFB) },
	{ SPE_EVENT_L2D_ACCESS, SPE_EVENT_L2D_MISS, LEVEL(L2, L2) },
	{ SPE_EVENT_LLC_ACCESS, SPE_EVENT_LLC_MISS, LEVEL(L3, L3) },
};

/*
 * For a load the nearest cache that hit; failing that, and for a store, the farthest one reached.
 */
static uint64_t level_from_events(uint32_t events, bool store)
{
	uint64_t level = LEVEL(NA, NA);

	for (const struct cache_events *cache = caches; cache < caches + COUNT_OF(caches);
	     cache++) {
		if (!(events & (cache->access | cache->miss)) || (store && !cache->miss))
			continue;
		level = cache->level |
			(events & cache->miss ? PERF_MEM_S(LVL, MISS) : PERF_MEM_S(LVL, HIT));
		if (!store && !(events & cache->miss))
			break;
	}
	return level;
}

static uint64_t source_from_events(uint32_t events, bool store)
{
	uint64_t snoop = events & SPE_EVENT_MODIFIED ? SNOOP(HITM) : SNOOP(HIT);

	return level_from_events(events, store) | (events & SPE_EVENT_SNOOPED ? snoop : SNOOP(NA)) |
	       (events & SPE_EVENT_REMOTE ? REMOTE : 0);
}

uint64_t spe_tlb_src(uint32_t events)
{
	if (!(events & (SPE_EVENT_TLB_ACCESS | SPE_EVENT_TLB_WALK)))
		return 0;
	return PERF_MEM_S(TLB, WK) |
	       (events & SPE_EVENT_TLB_WALK ? PERF_MEM_S(TLB, MISS) : PERF_MEM_S(TLB, HIT));
}

uint64_t spe_data_src(const struct spe_family *family, uint8_t operation, uint32_t events,
		      uint32_t data_source)
{
	bool store = operation & 1, atomic = (operation & 0xe6) == 0x06;
	uint64_t coded = family && data_source < SOURCE_CODES ? family->by_code[data_source] : 0;
	uint64_t source = coded ? coded : source_from_events(events, store);

	/* A store's data source is meaningless, except that an atomic's read can snoop a peer. */
	if (family && store)
		source = LEVEL(NA, NA) | (atomic && (source & (PEER | SNOOP(HITM))) ?
						  source & (PEER | SNOOP(HITM)) :
						  SNOOP(NA));
	return source | spe_tlb_src(events) |
	       (store ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD)) |
	       (atomic ? PERF_MEM_S(LOCK, LOCKED) : 0);
}
