// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/pareto/grid.h"

#include <assert.h>
#include <inttypes.h>

#include "ui/format/escape.h"
#include "util/base/id_set.h"
#include "util/base/scoped.h"

void grid_add(struct grid *grid, const struct grid_column *columns, size_t count)
{
	assert(grid->count + count <= GRID_MAX_COLUMNS);
	memcpy(grid->columns + grid->count, columns, count * sizeof(*columns));
	grid->count += count;
}

static const char *draw_cell(const struct grid_column *column, const struct grid_place *place,
			     struct buffer *safe)
{
	SCOPED(buffer) raw = { 0 };

	column->draw(&raw, place, column->argument);
	safe->size = 0;
	escape_terminal(safe, buffer_text(&raw));
	return buffer_text(safe);
}

void grid_fit(struct grid *grid, size_t first, const struct grid_place *place)
{
	SCOPED(buffer) text = { 0 };

	/* The last column runs on instead. */
	for (struct grid_column *column = grid->columns + first;
	     column + 1 < grid->columns + grid->count; column++) {
		draw_cell(column, place, &text);
		column->width = MAX(column->width, (int)text.size);
	}
}

void grid_print_titles(const struct grid *grid, FILE *out)
{
	const struct grid_column *end = grid->columns + grid->count, *column;

	fputs("#\n#", out);
	for (column = grid->columns; column < end; column++) {
		int width = column->width;

		for (const struct grid_column *next = column + 1; next < end && !next->above;
		     next++)
			width += 2 + next->width;
		if (column->above)
			fprintf(out, "%s%*s", column == grid->columns ? " " : "  ", width,
				column->above);
	}
	fputs("\n#", out);
	for (column = grid->columns; column < end; column++)
		fprintf(out, "%s%*s", column == grid->columns ? " " : "  ", column->width,
			column->title);
	fputs("\n#", out);
	for (column = grid->columns; column < end; column++) {
		fputs(column == grid->columns ? " " : "  ", out);
		for (int i = 0; i < column->width; i++)
			fputc('.', out);
	}
	fputs("\n#\n", out);
}

void grid_print_row(const struct grid *grid, const struct grid_place *place, FILE *out)
{
	SCOPED(buffer) text = { 0 };

	for (const struct grid_column *column = grid->columns; column < grid->columns + grid->count;
	     column++)
		fprintf(out, "  %*s", column->left_aligned ? -column->width : column->width,
			draw_cell(column, place, &text));
	fputc('\n', out);
}

void grid_draw_count(struct buffer *text, const struct grid_place *place, int counter)
{
	buffer_printf(text, "%" PRIu64,
		      counts_get(place->row ? &place->row->counts : &place->line->finding->counts,
				 counter));
}

static const struct physical_place *physical_place_of(const struct grid_place *place)
{
	return place->row ? &place->row->place : &place->line->place;
}

void grid_draw_data_nodes(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	const struct id_list *nodes = &physical_place_of(place)->nodes;

	id_list_format(text, nodes->ids, nodes->count);
	if (!nodes->count)
		buffer_add_text(text, "N/A");
}

void grid_draw_physical_lines(struct buffer *text, const struct grid_place *place,
			      int unused UNUSED)
{
	buffer_printf(text, "%" PRIu64, physical_place_of(place)->line_count);
}

void grid_draw_index(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	if (!place->row)
		buffer_printf(text, "%zu", place->index);
}

void grid_draw_address(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	buffer_printf(text, "0x%" PRIx64,
		      place->row ? place->row->offset : place->line->finding->address);
}
