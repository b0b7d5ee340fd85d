// SPDX-License-Identifier: GPL-2.0-only
/* Address ranges, each with a number, to look up once sorted. Zeroed is empty. */
#pragma once

#include <stdint.h>

#include "util/base/array.h"

struct address_span {
	uint64_t start, end;
	uint64_t value;
};

struct spans {
	ARRAY(struct address_span) list;
};

void spans_add(struct spans *spans, uint64_t start, uint64_t end, uint64_t value);

/* By start, then value. */
void spans_sort(struct spans *spans);

/* The position of the first span that starts after @address. */
size_t spans_after(const struct spans *spans, uint64_t address);

/* The latest-starting span that holds @address, or NULL. Spans may nest a few deep. */
const struct address_span *spans_find(const struct spans *spans, uint64_t address);

void spans_fini(struct spans *spans);
