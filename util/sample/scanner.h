// SPDX-License-Identifier: GPL-2.0-only
/* What one thread of a scan works with. Shared by the parallel and the ordered scan. */
#pragma once

#include "util/sample/locator.h"
#include "util/sample/part_reader.h"
#include "util/sample/scan.h"

struct scanner {
	const struct scan *scan;
	unsigned worker;
	struct sample_parser parser;
	struct part_reader reader;
	struct locator locator;
	struct mem_sample batch[SAMPLE_BATCH];
};

/* A scan's scanners, each made by its own thread on first use. */
struct scanners {
	struct recording *recording;
	const struct scan *scan;
	struct scanner *of_worker[WORKERS_MAX];
};

struct scanner *scanners_get(struct scanners *scanners, unsigned worker);

/* Preselects, locates and filters the first @count samples of the batch, and hands them on. */
bool scanner_deliver(struct scanner *scanner, size_t count, struct error *err);

/* After a whole scan: the first one's damage becomes warnings, and a changed file an error. */
bool scanners_conclude(struct scanners *scanners, struct error *err);

void scanners_fini(struct scanners *scanners);
