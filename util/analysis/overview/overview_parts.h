// SPDX-License-Identifier: GPL-2.0-only
/* The groups of sections that overview_build() puts together. */
#pragma once

#include "util/analysis/overview/census.h"
#include "util/view/overview.h"

/* From the header: the file, the machine, its nodes and caches, PMUs and build ids. */
void overview_add_header(struct overview *overview, const struct perfdata *file);

void overview_add_events(struct overview *overview, const struct recording *recording,
			 const struct census *census);

/* Loss as the records show it, and the overhead that the recorder noted. */
void overview_add_costs(struct overview *overview, const struct recording *recording);

static inline void overview_add(struct overview *overview, const char *key, const char *label,
				struct cell value)
{
	overview_add_field(overview, (struct overview_field){ key, label, value });
}

/* 0 is unknown. */
static inline struct cell cell_known_count(uint64_t count)
{
	return count ? cell_count(count) : cell_text(NULL);
}

/* Programs get the number, people a unit too. 0 is unknown. */
void overview_add_bytes(struct overview *overview, const char *key, const char *label,
			uint64_t bytes);
void overview_add_duration(struct overview *overview, const char *key, const char *label,
			   uint64_t ns);
