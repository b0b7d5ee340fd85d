// SPDX-License-Identifier: GPL-2.0-only
/* A table of typed cells, for any renderer. Texts are raw: renderers escape them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/base/arena.h"
#include "util/base/notes.h"

enum cell_type {
	CELL_UNKNOWN, /* null in JSON */
	CELL_TEXT,
	CELL_COUNT,
	CELL_HEX,
	CELL_SHARE, /* 0 to 1; a percentage for people */
	CELL_MEAN, /* one decimal for people */
};

struct cell {
	enum cell_type type;
	union {
		const char *text;
		uint64_t number;
		double share;
		double mean;
	};
};

/* Unknown if @text is NULL. */
static inline struct cell cell_text(const char *text)
{
	return (struct cell){ text ? CELL_TEXT : CELL_UNKNOWN, .text = text };
}

static inline struct cell cell_count(uint64_t number)
{
	return (struct cell){ CELL_COUNT, .number = number };
}

static inline struct cell cell_hex(uint64_t number)
{
	return (struct cell){ CELL_HEX, .number = number };
}

static inline struct cell cell_share(double share)
{
	return (struct cell){ CELL_SHARE, .share = share };
}

static inline struct cell cell_mean(double mean)
{
	return (struct cell){ CELL_MEAN, .mean = mean };
}

struct column {
	const char *key; /* for JSON and CSV */
	const char *title;
	const char *group; /* a heading over neighbouring columns, or NULL */
	bool left_aligned;
	bool optional; /* the browser leaves it out where room is short, the last ones first */
	bool bar; /* the browser draws a bar beside a share */
};

struct table {
	const char *key, *title;
	const struct column *columns;
	size_t column_count, row_count;
	/* Cells come on demand; a text may be put in @arena. */
	struct cell (*cell)(const struct table *table, size_t row, size_t column,
			    struct arena *arena);
	const void *context;
};

bool table_has_groups(const struct table *table);
/* The column after those that share the group of @first. */
size_t table_group_end(const struct table *table, size_t first);

/* Tables with what is known about them: the whole output of a command. */
struct table_set {
	const char *title;
	const struct table *tables;
	size_t table_count;
	const struct notes *notes;
};
