// SPDX-License-Identifier: GPL-2.0-only
/*
 * The most that a recording may hold. All are far above real use; a refusal names the one passed.
 */
#pragma once

#include <inttypes.h>

#include "util/base/error.h"

enum {
	LIMIT_EVENTS = 1 << 14,
	LIMIT_EVENT_IDS = 1 << 24,
	LIMIT_NODES = 1 << 12,
	LIMIT_MEMORY_RANGES = 1 << 20,
	LIMIT_KEPT_RECORDS = 1 << 26, /* each of mappings, threads and AUX chunks */
	LIMIT_FEATURE_BYTES = 1 << 28, /* of a section that is read whole */
	LIMIT_HEADER_RECORDS = 1 << 22, /* the features and build ids of a pipe */
	LIMIT_EXPANSION = 1000, /* unpacked bytes for each compressed one... */
	LIMIT_EXPANSION_FREE_BYTES = 1 << 28, /* ...once there are this many */
};

#define LIMIT_SPOOLED_BYTES (UINT64_C(1) << 40)

/* @what is plural: "events". */
static inline bool limit_check(uint64_t count, uint64_t limit, const char *what, struct error *err)
{
	return count <= limit ||
	       error_set(err,
			 "the recording has more than %" PRIu64 " %s, which is memprof's limit",
			 limit, what);
}
