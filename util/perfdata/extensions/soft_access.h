// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the software sampler adds to each sample, as its raw data: u32 magic, u16 version, u16 role,
 * u32 size. Version 2 adds u64 presumed address, and is written only where there is one. Later
 * versions may only append.
 */
#pragma once

#include <linux/perf_event.h>

#include "util/base/buffer.h"
#include "util/base/cursor.h"

enum {
	SOFT_ACCESS_MAGIC = 0x4652504d,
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
	/*
	 * Of a sample without an address: the one that its instruction used whenever it was probed.
	 */
	uint64_t presumed_addr;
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

static inline void soft_access_encode(struct buffer *raw, const struct soft_access *access)
{
	buffer_add_u32(raw, SOFT_ACCESS_MAGIC);
	buffer_add_u16(raw, access->presumed_addr ? 2 : 1);
	buffer_add_u16(raw, access->role);
	buffer_add_u32(raw, access->size);
	if (access->presumed_addr)
		buffer_add_u64(raw, access->presumed_addr);
}
