// SPDX-License-Identifier: GPL-2.0-only
/* Which event each hardware counter served, by AUX buffer and time. Read-only once built. */
#pragma once

#include "util/perfdata/read/index.h"

struct pt_binding {
	int32_t stream;
	uint32_t counter;
	uint64_t time_ns;
	size_t order;
	uint16_t event; /* position in the file's events */
};

struct pt_bindings {
	ARRAY(struct pt_binding) list;
};

/* From the AUX_OUTPUT_HW_ID records in the side-band. */
void pt_bindings_init(struct pt_bindings *bindings, const struct perfdata *file,
		      const struct index *index);

/* The counter's last binding up to @time_ns, else its first; NULL if it has none. */
const struct pt_binding *pt_bindings_find(const struct pt_bindings *bindings, int32_t stream,
					  uint32_t counter, uint64_t time_ns);

void pt_bindings_fini(struct pt_bindings *bindings);
