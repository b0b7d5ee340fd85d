// SPDX-License-Identifier: GPL-2.0-only
/*
 * `mem report --hierarchy`: a report's rows as a tree with a level for each sort key. Under
 * `--sort comm,sym`, the rows (a, f, 30%), (b, f, 25%) and (b, g, 20%) become
 *
 *	45%  b
 *	25%     f
 *	20%     g
 *	30%  a
 *	30%     f
 *
 * Unlike the report's rows, the tree is held in memory. Zeroed is empty.
 */
#pragma once

#include "util/analysis/mem/report.h"

struct hierarchy_limits {
	size_t most_children; /* of a node, and at the top */
	double least_share;
};

struct mem_hierarchy {
	struct mem_view
		view; /* the nodes as rows, each before its children; without zoom or callers */
	struct row_tree *trees; /* for each section */
	struct arena arena;
};

/*
 * @report must outlive the hierarchy, have all its rows, at least one key, and no percentile,
 * which cannot be summed.
 */
bool mem_hierarchy_build(struct mem_hierarchy *hierarchy, struct mem_report *report,
			 struct hierarchy_limits limits, struct error *err);

void mem_hierarchy_fini(struct mem_hierarchy *hierarchy);
