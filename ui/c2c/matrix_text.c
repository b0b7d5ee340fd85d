// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/matrix_text.h"

#include "ui/c2c/words.h"
#include "util/base/scoped.h"

enum {
	LABEL_WIDTH = 12,
	NARROW_CELL = 4,
	WIDE_CELL = 8, /* takes any thread id */
};

struct grid {
	struct sheet *sheet;
	const struct contention_matrix *matrix;
	struct matrix_summary summary;
	unsigned cell;
	bool numbered; /* ids do not fit over the columns, so rows and columns get numbers */
	struct arena *arena;
};

static void draw_head(const struct grid *grid)
{
	const struct id_list *ids = &grid->matrix->ids;

	sheet_left(grid->sheet, STYLE_FAINT, grid->summary.noun, LABEL_WIDTH);
	for (size_t i = 0; i < ids->count; i++)
		sheet_right(grid->sheet, STYLE_STRONG,
			    grid->numbered ? arena_printf(grid->arena, "#%zu", i + 1) :
					     arena_printf(grid->arena, "%d", ids->ids[i]),
			    grid->cell);
	sheet_end_row(grid->sheet);
}

static void draw_cell(const struct grid *grid, double samples)
{
	double share = samples / grid->summary.total, heat = samples / grid->summary.largest;
	enum style style = heat > 0.66 ? STYLE_WRITE : heat > 0.33 ? STYLE_CAUTION : STYLE_PLAIN;
	const char *text = words_share(grid->arena, share);

	if (grid->cell == NARROW_CELL)
		text = share < 0.0005 ?
			       "0" :
			       arena_printf(grid->arena, "%.*f", share < 0.0995, 100 * share);
	sheet_pad(grid->sheet, grid->sheet->column + 1);
	sheet_right(grid->sheet, samples > 0 ? style : STYLE_FAINT, samples > 0 ? text : "·",
		    grid->cell - 1);
}

static void draw_row(const struct grid *grid, size_t row)
{
	const struct id_list *ids = &grid->matrix->ids;

	if (grid->numbered)
		sheet_printf(grid->sheet, STYLE_STRONG, "#%-3zu", row + 1);
	sheet_printf(grid->sheet, STYLE_STRONG, "%d", ids->ids[row]);
	sheet_pad(grid->sheet, LABEL_WIDTH);
	for (size_t i = 0; i < ids->count; i++)
		draw_cell(grid, grid->matrix->cells[row * ids->count + i]);
	sheet_end_row(grid->sheet);
}

struct matrix_summary matrix_summarise(const struct contention_matrix *matrix,
				       enum matrix_axis axis, struct arena *arena)
{
	static const char *const nouns[] = {
		[AXIS_THREAD] = "thread", [AXIS_CPU] = "CPU", [AXIS_NODE] = "node"
	};
	struct matrix_summary summary = { .noun = nouns[axis] };
	size_t count = matrix->ids.count, peak = 0;

	for (size_t i = 0; i < count * count; i++) {
		summary.total += matrix->cells[i];
		peak = matrix->cells[i] > matrix->cells[peak] ? i : peak;
	}
	if (!count || summary.total <= 0) {
		summary.sentences = arena_printf(
			arena, "No contention can be traced to a %s in this recording.",
			summary.noun);
		return summary;
	}
	summary.largest = matrix->cells[peak];
	summary.sentences = arena_printf(
		arena,
		"Estimated percent of the contention that each %s (row) suffers from the writes of "
		"each %s (column). Most: %d from %d, %s.%s",
		summary.noun, summary.noun, matrix->ids.ids[peak / count],
		matrix->ids.ids[peak % count], words_share(arena, summary.largest / summary.total),
		matrix->left_out ?
			arena_printf(arena, " Left out: %zu less involved.", matrix->left_out) :
			"");
	return summary;
}

void matrix_draw(struct sheet *sheet, const struct contention_matrix *matrix, enum matrix_axis axis)
{
	SCOPED(arena) arena = { 0 };
	size_t count = matrix->ids.count;
	bool wide = LABEL_WIDTH + count * WIDE_CELL <= sheet->width;
	struct grid grid = { sheet, matrix, matrix_summarise(matrix, axis, &arena),
			     wide ? WIDE_CELL : NARROW_CELL, .arena = &arena };

	sheet_wrap(sheet, STYLE_PLAIN, grid.summary.sentences);
	if (grid.summary.total <= 0)
		return;
	grid.numbered = !wide && matrix->ids.ids[count - 1] > 999;
	sheet_end_row(sheet);
	draw_head(&grid);
	for (size_t row = 0; row < count; row++)
		draw_row(&grid, row);
}
