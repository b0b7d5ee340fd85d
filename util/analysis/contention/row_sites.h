// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where in the program a tally's rows are, and how many bytes each accessed. One thread; but after
 * ownership_load(), several with the same lock may set sizes and find pools at once.
 */
#pragma once

#include <pthread.h>

#include "util/analysis/contention/row_callers.h"
#include "util/analysis/naming/naming.h"
#include "util/sample/locator.h"

struct row_sites {
	struct symbols *symbols;
	struct naming *naming;
	pthread_mutex_t *lock; /* of those two */
	struct locator *locator;
	struct hash_table instructions;
	struct row_callers callers;
};

void row_sites_init(struct row_sites *sites, const struct machine *machine, struct symbols *symbols,
		    struct naming *naming, pthread_mutex_t *lock);

/* The row's first sample, located again: rows do not keep what the timeline can tell. */
struct mem_sample row_sites_sample(struct row_sites *sites, const struct tally_row *row);
struct access_site row_sites_site(struct row_sites *sites, const struct tally_row *row);

/*
 * Sets the size of each of @rows, which were read from @line. Tails that turn out to be none are
 * dropped from both.
 */
void row_sites_set_sizes(struct row_sites *sites, struct tally_line *line, struct tally_rows *rows,
			 uint32_t line_size);

/* A hash of the row's instruction, and of the variable or the allocation site of its data. */
uint64_t row_sites_pool(struct row_sites *sites, const struct tally_row *row);

void row_sites_fini(struct row_sites *sites);
