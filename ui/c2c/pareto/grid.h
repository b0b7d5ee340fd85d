// SPDX-License-Identifier: GPL-2.0-only
/* Columns as perf c2c sets them: two lines of titles, a line of dots, two spaces between. */
#pragma once

#include <stdio.h>

#include "util/base/buffer.h"
#include "util/view/pareto.h"

/* What a cell is drawn from. @row is NULL in the table of lines. */
struct grid_place {
	const struct pareto_line *line;
	const struct pareto_row *row;
	size_t index; /* of the line */
	const void *style;
};

struct grid_column {
	const char *above; /* NULL where the title to the left spans this column too */
	const char *title;
	int width;
	/* Appends raw text. @argument is the column's own. */
	void (*draw)(struct buffer *text, const struct grid_place *place, int argument);
	int argument;
	bool left_aligned; /* its cells, not its titles */
};

enum {
	GRID_MAX_COLUMNS = 32
};

struct grid {
	struct grid_column columns[GRID_MAX_COLUMNS];
	size_t count;
};

void grid_add(struct grid *grid, const struct grid_column *columns, size_t count);
#define GRID_ADD(grid, columns) grid_add((grid), (columns), COUNT_OF(columns))

/* Widens the columns from @first on to hold this place's cells. */
void grid_fit(struct grid *grid, size_t first, const struct grid_place *place);

void grid_print_titles(const struct grid *grid, FILE *out);
void grid_print_row(const struct grid *grid, const struct grid_place *place, FILE *out);

/* Cells that both tables have: of the row if there is one, else of the line. */
void grid_draw_count(struct buffer *text, const struct grid_place *place, int counter);
void grid_draw_data_nodes(struct buffer *text, const struct grid_place *place, int unused);
void grid_draw_physical_lines(struct buffer *text, const struct grid_place *place, int unused);
void grid_draw_index(struct buffer *text, const struct grid_place *place, int unused);
void grid_draw_address(struct buffer *text, const struct grid_place *place, int unused);
