// SPDX-License-Identifier: GPL-2.0-only
/* A line's rows, summed by thread and by range of bytes. */
#pragma once

#include "util/analysis/contention/row_sites.h"

/* One thread's use of one range of the line. */
struct byte_use {
	uint32_t offset, size;
	int32_t tid;
	uint32_t thread; /* numbered within the line */
	uint64_t weight;
	uint64_t from_ns, until_ns;
	bool writes;
	bool truly_shared;
};

struct byte_uses {
	ARRAY(struct byte_use) list; /* by thread, then offset */
};

/* Replaces the list. @sizes has one entry for each row. */
void byte_uses_gather(struct byte_uses *uses, const struct tally_line *line,
		      const struct row_size *sizes);
