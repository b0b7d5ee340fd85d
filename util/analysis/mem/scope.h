// SPDX-License-Identifier: GPL-2.0-only
/* Which samples a memory report counts, beyond the recording's filter. */
#pragma once

#include "util/analysis/mem/key.h"

/* One step of zooming in: the samples that have this label. */
struct mem_focus {
	const struct mem_key *key;
	struct mem_label label;
	const struct mem_focus *outer;
};

struct mem_scope {
	unsigned ops; /* PERF_MEM_OP_LOAD and _STORE, of which a sample needs one; 0 for any */
	bool resolved_only; /* the code must have a symbol */
	const struct mem_focus *focus; /* or NULL */
};

/* What mem_scope_admits() looks at, as enum mem_need. */
unsigned mem_scope_needs(const struct mem_scope *scope);

/* It does not look at the sample's role. */
bool mem_scope_admits(const struct mem_scope *scope, struct mem_names *names,
		      const struct mem_sample *sample);
