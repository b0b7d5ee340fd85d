// SPDX-License-Identifier: GPL-2.0-only
/*
 * What `inject` keeps of a decoded sample beyond perf's fields, as its raw data: u32 magic, then as
 * u16 the version, weight2, weight3 and size. Later versions may only append. WEIGHT_STRUCT would
 * hold the latencies, but perf on Arm reads all its parts as one number.
 */
#pragma once

#include "util/base/cursor.h"

enum {
	INJECTED_ACCESS_MAGIC = 0x4a4e494d,
	INJECTED_ACCESS_VERSION = 1,
};

struct injected_access {
	uint32_t magic;
	uint16_t version, weight2, weight3, size;
};

/* False if @raw is something else. */
static inline bool injected_access_parse(struct injected_access *access, struct cursor raw)
{
	access->magic = cursor_u32(&raw);
	access->version = cursor_u16(&raw);
	access->weight2 = cursor_u16(&raw);
	access->weight3 = cursor_u16(&raw);
	access->size = cursor_u16(&raw);
	return access->magic == INJECTED_ACCESS_MAGIC && access->version && !raw.overran;
}
