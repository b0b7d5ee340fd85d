// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the software sampler adds to each sample, as its raw data: u32 magic, u16 version, u16 role,
 * u32 size. Version 2 adds u64 presumed address. Version 3 adds u8 count and that many return
 * addresses, innermost first, each as a signed varint: its difference from the one before, or from
 * the sample's IP. A sample has the lowest version that holds it. Later versions may only append.
 */
#pragma once

#include <linux/perf_event.h>

#include "util/base/varint.h"

enum {
	SOFT_ACCESS_MAGIC = 0x4652504d,
	SOFT_CALLERS_MAX = 64,
	/* Beside the IP, thread, time and CPU. The period is in ns, and 0 for evidence. */
	SOFT_SAMPLE_FIELDS =
		PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW | PERF_SAMPLE_DATA_SRC,
};

enum sample_role {
	ROLE_MEASURED, /* stands for its period: counted in totals and shares */
	ROLE_NEARBY, /* evidence only: another access of the block that a timer sample hit */
	ROLE_WATCHPOINT, /* evidence only */
};

enum {
	ROLE_COUNT = ROLE_WATCHPOINT + 1,
};

/* Each role has an event of its own, so that perf keeps evidence apart from time. */
static inline const char *soft_event_name(enum sample_role role)
{
	static const char *const names[] = { "soft-timer", "soft-evidence-nearby",
					     "soft-evidence-watchpoint" };

	return names[role];
}

struct soft_access {
	enum sample_role role;
	uint32_t size; /* bytes accessed, or 0 if unknown */
	/* If the sample has no address: the one that its instruction used when it was probed. */
	uint64_t presumed_addr;
};

/* The nearest callers of an access. */
struct soft_callers {
	uint64_t ip; /* the sample's */
	size_t count;
	uint64_t returns[SOFT_CALLERS_MAX];
};

/* False if @raw is something else. */
static inline bool soft_access_parse(struct soft_access *access, struct cursor raw)
{
	if (cursor_u32(&raw) != SOFT_ACCESS_MAGIC)
		return false;
	uint16_t version = cursor_u16(&raw), role = cursor_u16(&raw);

	access->role = role <= ROLE_WATCHPOINT ? (enum sample_role)role : ROLE_NEARBY;
	access->size = cursor_u32(&raw);
	access->presumed_addr = version >= 2 ? cursor_u64(&raw) : 0;
	return version && !raw.overran;
}

/* Set @callers->ip first. False if @raw has no callers. */
static inline bool soft_callers_parse(struct soft_callers *callers, struct cursor raw)
{
	uint64_t addr = callers->ip;

	if (cursor_u32(&raw) != SOFT_ACCESS_MAGIC || cursor_u16(&raw) < 3)
		return false;
	cursor_bytes(&raw, 2 + 4 + 8); /* role, size, presumed address */
	size_t count = cursor_u8(&raw);

	callers->count = MIN(count, SOFT_CALLERS_MAX);
	for (size_t i = 0; i < callers->count; i++)
		callers->returns[i] = addr += varint_read_signed(&raw);
	return !raw.overran;
}

static inline void soft_access_encode_with_callers(struct buffer *raw,
						   const struct soft_access *access,
						   const struct soft_callers *callers)
{
	uint16_t version = callers->count ? 3 : access->presumed_addr ? 2 : 1;

	buffer_add_u32(raw, SOFT_ACCESS_MAGIC);
	buffer_add_u16(raw, version);
	buffer_add_u16(raw, access->role);
	buffer_add_u32(raw, access->size);
	if (version >= 2)
		buffer_add_u64(raw, access->presumed_addr);
	if (version >= 3)
		buffer_add_u8(raw, callers->count);
	for (size_t i = 0; i < callers->count; i++)
		varint_add_signed(raw, (int64_t)(callers->returns[i] -
						 (i ? callers->returns[i - 1] : callers->ip)));
}

static inline void soft_access_encode(struct buffer *raw, const struct soft_access *access)
{
	soft_access_encode_with_callers(raw, access, &(struct soft_callers){ 0 });
}
