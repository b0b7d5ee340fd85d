// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/callers/caller_tree.h"
#include "util/analysis/mem/row_finder.h"
#include "util/analysis/mem/row_queries.h"
#include "util/base/scoped.h"

static bool collect_window(struct mem_report *report, size_t section, size_t window)
{
	size_t first = window * MEM_WINDOW_ROWS;
	size_t count = MIN(report->view.sections[section].table.row_count - first, MEM_WINDOW_ROWS);
	SCOPED(row_finder) finder = { 0 };
	struct call_grouping grouping = { row_finder_find, &finder, report->request.max_stack };

	call_paths_fini(&report->paths);
	report->failed = !row_finder_init(&finder, &report->tables[section], first, count) ||
			 !call_paths_collect(&report->paths, report->request.names->recording,
					     &grouping, &report->failure);
	report->paths_table = report->failed ? NULL : &report->tables[section];
	report->paths_window = window;
	return !report->failed;
}

const struct caller *mem_row_callers(const struct mem_view *view, size_t section, size_t row,
				     struct arena *arena)
{
	struct mem_report *report = view->context;
	size_t window = row / MEM_WINDOW_ROWS;

	if ((report->paths_table != &report->tables[section] || report->paths_window != window) &&
	    !collect_window(report, section, window))
		return NULL;
	return caller_tree_build(&report->paths, row, report->request.names->symbols, arena);
}
