// SPDX-License-Identifier: GPL-2.0-only
/* Slab objects, from the kernel's kmem tracepoints, whoever recorded them. */
#pragma once

#include "util/heap/block_table.h"
#include "util/sample/recording.h"

struct slab_tracepoint {
	const char *name; /* NULL ends the list */
	bool allocates;
	bool optional; /* Linux 6.1 merged these into the others */
};

extern const struct slab_tracepoint slab_tracepoints[];

/*
 * Fills an empty @table, in which the kernel is image 0. It scans @recording if that has such
 * events; otherwise the table gets no image.
 */
bool slab_read(struct block_table *table, struct recording *recording, struct error *err);
