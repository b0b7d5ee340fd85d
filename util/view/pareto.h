// SPDX-License-Identifier: GPL-2.0-only
/* What the five sections of `perf c2c report --stdio` show. Strings are raw. */
#pragma once

#include "util/view/findings.h"

/* What a line's rows are told apart by, besides their offset. */
enum coalesce_key {
	COALESCE_PID = 1 << 0,
	COALESCE_TID = 1 << 1,
	COALESCE_IADDR = 1 << 2,
	COALESCE_DSO = 1 << 3,
};

enum {
	COALESCE_KEY_COUNT = 4
};

/* In the order of the bits. */
extern const char *const coalesce_key_names[COALESCE_KEY_COUNT];

enum pareto_display {
	DISPLAY_HITM,
	DISPLAY_LOCAL_HITM,
	DISPLAY_REMOTE_HITM,
	DISPLAY_PEER,
};

/* Where the data lies. */
struct physical_place {
	struct id_list nodes;
	uint64_t line_count;
};

/* The part of a row that ran on one node. */
struct pareto_node {
	int32_t node;
	struct id_list cpus;
	uint64_t metric, stores;
};

struct pareto_row {
	uint32_t offset;
	int32_t pid, tid;
	uint64_t ip;
	bool in_kernel;
	const char *comm, *symbol, *module, *srcline;
	struct access_counts counts;
	uint64_t latencies[CLASS_COUNT]; /* summed */
	uint64_t metric;
	size_t cpu_count;
	struct physical_place place;
	const struct pareto_node *nodes;
	size_t node_count;
};

struct pareto_line {
	const struct line_summary *finding;
	double share; /* of the whole recording's metric */
	struct physical_place place;
	const struct pareto_row *rows;
	size_t row_count;
};

struct pareto {
	struct access_counts totals;
	struct access_counts shared; /* of the lines with a HITM or peer snoop */
	uint64_t shared_line_count;
	const char *const *events;
	size_t event_count;
	enum pareto_display display;
	bool by_cycles; /* the lines' order and shares are of cycles, not the display's counter */
	unsigned coalesce; /* enum coalesce_key */
	const struct pareto_line *lines;
	size_t line_count;
};
