// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pebs_source.h"

#include <string.h>

#include "util/base/macros.h"

#define FIELD(name, value) PERF_MEM_S(name, value)
#define NUMBER(level) FIELD(LVLNUM, level)
#define HIT(level, number) (FIELD(LVL, HIT) | FIELD(LVL, level) | NUMBER(number))
#define REMOTE FIELD(REMOTE, REMOTE)
#define REMOTE_RAM (FIELD(LVL, HIT) | NUMBER(RAM) | REMOTE)
#define NO_SNOOP FIELD(SNOOP, NONE)
#define UNKNOWN_LEVEL (FIELD(LVL, NA) | NUMBER(NA) | FIELD(SNOOP, NA))

enum {
	CODE_COUNT = 16
};

static const uint64_t common_codes[CODE_COUNT] = {
	[0x0] = FIELD(LVL, MISS) | NUMBER(L3) | FIELD(SNOOP, NA),
	[0x1] = HIT(L1, L1) | NO_SNOOP,
	[0x2] = HIT(LFB, LFB) | NO_SNOOP,
	[0x3] = HIT(L2, L2) | NO_SNOOP,
	[0x4] = HIT(L3, L3) | NO_SNOOP,
	[0x9] = HIT(REM_CCE1, L3) | REMOTE | FIELD(SNOOP, HITM),
	[0xe] = HIT(IO, NA) | NO_SNOOP,
	[0xf] = HIT(UNC, NA) | NO_SNOOP,
};

/* The code is the word's low bits. Above it: locked, missed the last TLB, blocked by a store. */
struct pebs_core {
	unsigned code_bits;
	uint64_t own_codes[CODE_COUNT];
};

static const struct pebs_core gracemont = {
	.code_bits = 4,
	.own_codes = {
		[0x5] = HIT(L3, L3) | FIELD(SNOOP, HIT),
		[0x6] = HIT(L3, L3) | FIELD(SNOOP, HITM),
		[0x7] = HIT(L3, L3) | FIELD(SNOOP, HITM),
		[0x8] = HIT(L3, L3) | FIELD(SNOOPX, FWD),
		[0xa] = HIT(LOC_RAM, RAM) | FIELD(SNOOP, HIT),
		[0xb] = HIT(REM_RAM1, L3) | REMOTE | FIELD(SNOOP, HIT),
		[0xc] = HIT(LOC_RAM, RAM) | NO_SNOOP | FIELD(SNOOP, MISS),
		[0xd] = HIT(REM_RAM1, RAM) | REMOTE | NO_SNOOP | FIELD(SNOOP, MISS),
	},
};

static const struct pebs_core crestmont = {
	.code_bits = 5,
	.own_codes = {
		[0x5] = HIT(L3, L3) | FIELD(SNOOP, MISS),
		[0x6] = HIT(L3, L3) | FIELD(SNOOP, HIT),
		[0x7] = HIT(L3, L3) | FIELD(SNOOPX, FWD),
		[0x8] = HIT(L3, L3) | FIELD(SNOOP, HITM),
		[0xa] = HIT(LOC_RAM, RAM) | NO_SNOOP,
		[0xb] = REMOTE_RAM | NO_SNOOP,
		[0xc] = REMOTE_RAM | FIELD(SNOOPX, FWD),
		[0xd] = REMOTE_RAM | FIELD(SNOOP, HITM),
	},
};

static const struct {
	const char *cpuid;
	const struct pebs_core *core;
} cores[] = {
	{ "GenuineIntel,6,190,", &gracemont },
	{ "GenuineIntel,6,175,", &crestmont },
	{ "GenuineIntel,6,182,", &crestmont },
};

/* By unit mask and event number. */
static const struct {
	uint16_t config, mask;
	uint8_t operation;
	bool gives_source;
} memory_events[] = {
	{ 0x05d0, 0xffff, PERF_MEM_OP_LOAD, true },
	{ 0x06d0, 0xffff, PERF_MEM_OP_STORE, true },
	{ 0x81d0, 0xffff, PERF_MEM_OP_LOAD }, /* all loads */
	{ 0x82d0, 0xffff, PERF_MEM_OP_STORE },
	{ 0x00d1, 0x00ff, PERF_MEM_OP_LOAD }, /* loads by where they hit */
	{ 0x01cd, 0xffff, PERF_MEM_OP_LOAD }, /* the large cores' mem-loads */
	{ 0x02cd, 0xffff, PERF_MEM_OP_STORE },
};

static const struct pebs_core *find_core(const char *cpuid)
{
	for (size_t i = 0; cpuid && i < COUNT_OF(cores); i++)
		if (!strncmp(cpuid, cores[i].cpuid, strlen(cores[i].cpuid)))
			return cores[i].core;
	return NULL;
}

struct pebs_format pebs_format_of(const struct perf_event_attr *attr, const char *cpuid)
{
	for (size_t i = 0; attr->type == PERF_TYPE_RAW && i < COUNT_OF(memory_events); i++)
		if ((attr->config & memory_events[i].mask) == memory_events[i].config)
			return (struct pebs_format){ memory_events[i].operation,
						     memory_events[i].gives_source ?
							     find_core(cpuid) :
							     NULL };
	return (struct pebs_format){ PERF_MEM_OP_NA };
}

static uint64_t level_of(const struct pebs_core *core, uint64_t word)
{
	uint64_t code = word & ((1U << core->code_bits) - 1);

	return code < CODE_COUNT ? common_codes[code] | core->own_codes[code] : UNKNOWN_LEVEL;
}

uint64_t pebs_data_src(const struct pebs_format *format, const uint64_t *word)
{
	if (!format->core || !word)
		return format->operation | UNKNOWN_LEVEL | FIELD(LOCK, NA) | FIELD(TLB, NA);
	uint64_t flags = *word >> format->core->code_bits;

	return format->operation | level_of(format->core, *word) |
	       (flags & 1 ? FIELD(LOCK, LOCKED) : 0) | FIELD(TLB, L2) |
	       (flags & 2 ? FIELD(TLB, MISS) : FIELD(TLB, HIT) | FIELD(TLB, L1)) |
	       (flags & 4 ? FIELD(BLK, DATA) : FIELD(BLK, NA));
}
