// SPDX-License-Identifier: GPL-2.0-only
/* Where and when a line was used: what naming needs beyond the view. */
#pragma once

#include "util/machine/mapping.h"

/* One sample that stands for an access of the line's detail. */
struct access_site {
	const struct mapping *code, *data; /* either may be NULL */
	uint64_t ip, addr; /* as that thread saw them */
	uint32_t owner;
	int32_t pid, tid;
	uint64_t first_ns, last_ns; /* over all samples of the access */
	/* If the code is a library's: the return address in its caller. Otherwise NULL and 0. */
	const struct mapping *caller_code;
	uint64_t caller_return;
	/* Likewise, the nearest call in own code that led to it. */
	const struct mapping *own_code;
	uint64_t own_call; /* an address within that call instruction */
};

struct line_use {
	uint64_t address;
	uint32_t line_size;
	const struct access_site *sites; /* one for each of line_detail.accesses, in their order */
	size_t site_count;
};
