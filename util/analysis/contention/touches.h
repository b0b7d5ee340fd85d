// SPDX-License-Identifier: GPL-2.0-only
/* Each access to some lines, in time order. Memory is bounded by reading the file several times. */
#pragma once

#include "util/analysis/contention/tally.h"

enum {
	TOUCH_PRESUMED = ROLE_COUNT /* time, but no evidence */
};

struct touch {
	uint64_t time_ns;
	int32_t tid;
	int16_t cpu; /* -1 if unknown */
	uint8_t role; /* enum sample_role, or TOUCH_PRESUMED */
	bool writes;
};

static inline bool touch_is_sighting(const struct touch *touch)
{
	return touch->role == ROLE_MEASURED || touch->role == ROLE_NEARBY;
}

/* A sample and the accesses near it are one sighting. Returns how many it put in @out. */
size_t touches_merge_sightings(const struct touch *touches, size_t count, struct touch *out);

/* Called on any worker, once for each line. @line is a position in the list given. */
typedef void touches_visitor(void *context, size_t line, const struct touch *touches, size_t count);

bool touches_visit(struct recording *recording, uint32_t line_size,
		   const struct tally_line *const *lines, size_t line_count, touches_visitor *visit,
		   void *context, struct error *err);
