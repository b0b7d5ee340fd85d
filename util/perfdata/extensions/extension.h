// SPDX-License-Identifier: GPL-2.0-only
/*
 * What memprof adds to a recording as a whole. FEATURE_MEMPROF, which perf ignores, is a run of
 * sections: u32 tag, u32 version, u64 size, then the body, padded to 8 bytes.
 */
#pragma once

#include "util/perfdata/read/perfdata.h"

enum extension_tag {
	EXTENSION_OVERHEAD = 1,
	EXTENSION_MIDR = 2, /* version 1: u32 count, then for each: u32 cpu, u64 MIDR */
	EXTENSION_SOFT_SAMPLER = 3,
	EXTENSION_HEAP = 4,
	EXTENSION_INJECTED = 5,
	EXTENSION_THREAD_TIMES = 7,
};

enum {
	MIDR_VERSION = 1
};

/*
 * Replaces @body with a section's bytes and returns its version. Returns 0 if there is none; also,
 * with a warning, if it is unreadable or newer than @newest_version.
 */
uint32_t extension_read(const struct perfdata *file, enum extension_tag tag,
			uint32_t newest_version, struct buffer *body, struct notes *notes);

/* For a body that is shorter than its version requires. */
void extension_warn_cut_short(enum extension_tag tag, struct notes *notes);
