// SPDX-License-Identifier: GPL-2.0-only
/* The memory report: a recording's samples, grouped by sort keys. It must not be moved. */
#pragma once

#include "util/analysis/callers/call_paths.h"
#include "util/analysis/mem/ranking.h"

/* What it points to must outlive the report. */
struct mem_request {
	struct mem_names *names;
	const struct mem_layout *layout;
	const char *sort_order;
	struct mem_scope scope;
	size_t most_rows; /* of an event */
	double least_share; /* of a row */
	bool callers;
	size_t max_stack; /* 0 for all frames */

	/*
	 * Overheads are shares of what this filter and the scope's ops leave, if @absolute; zooming
	 * in keeps that base. Otherwise they are shares of what the report itself counts.
	 */
	bool absolute;
	const struct sample_filter *base_filter; /* NULL if it is the recording's */

	struct group_limits limits; /* 0 for the defaults */
};

/* The rows of one event, as the context of its table. */
struct mem_table {
	struct mem_report *report;
	size_t event;
	uint64_t base_cost;
	const uint64_t *piece; /* the rows, if this is only a piece of the event's table */

	/* The row that was read last. */
	size_t row;
	const uint64_t *key, *sums;
	uint32_t site_rank;
};

struct event_base {
	uint64_t samples, cost;
};

struct mem_report {
	struct mem_view view;
	struct mem_request request;
	struct mem_sites sites;
	struct site_cache site_cache;
	struct spill spill;
	size_t event_count;
	struct mem_event_rows *events;
	struct event_base *bases;
	struct mem_table *tables; /* for each section */
	struct arena arena;

	/* The callers of one window of one table. */
	struct call_paths paths;
	const struct mem_table *paths_table;
	size_t paths_window;

	/* A renderer cannot fail, so the first failure to fetch a row or its callers waits here. */
	bool failed;
	struct error failure;
};

/* @outer is the report that this one zooms into, or NULL. Call fini on failure too. */
bool mem_report_build(struct mem_report *report, const struct mem_request *request,
		      const struct mem_report *outer, struct error *err);

/* Makes @row the table's current one. On failure, the report holds the error. */
bool mem_table_seek(struct mem_table *table, size_t row);

/* The cost from which a row has @share. One of exactly that stays, however the product rounds. */
static inline double mem_least_cost(double share, uint64_t base_cost)
{
	return share * (1 - 1e-12) * base_cost;
}

/* Ask after showing the view. */
bool mem_report_check(const struct mem_report *report, struct error *err);

void mem_report_fini(struct mem_report *report);
