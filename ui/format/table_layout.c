// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/table_layout.h"

#include "ui/format/cell.h"
#include "ui/format/glyph.h"
#include "ui/format/phrases.h"
#include "util/base/scoped.h"

/* The largest share gets a full bar, unless it is below this: 1% must not look like a lot. */
static const double smallest_full_bar = 0.05;

static void draw_text(const struct table_layout *layout, struct sheet *sheet, size_t column,
		      enum style style, const char *text)
{
	const struct column *about = &layout->table->columns[column];
	unsigned width = layout->widths[column] - (about->bar ? layout->bar_width : 0);

	sheet_pad(sheet, table_layout_start(layout, column));
	if (about->left_aligned)
		sheet_left(sheet, style, text, width);
	else
		sheet_right(sheet, style, text, width);
}

static void draw_cell(const struct table_layout *layout, struct sheet *sheet, size_t row,
		      size_t column, struct arena *arena)
{
	struct cell cell = layout->table->cell(layout->table, row, column, arena);
	enum style style =
		layout->style ? layout->style(layout->context, row, column) : STYLE_PLAIN;

	draw_text(layout, sheet, column, style,
		  words_short_name(arena, cell_format(cell, arena), layout->widths[column]));
	if (!layout->table->columns[column].bar || !layout->bar_width || cell.type != CELL_SHARE)
		return;
	sheet_pad(sheet, sheet->column + 1);
	sheet_bar(sheet, style, cell.share / MAX(layout->largest_share, smallest_full_bar),
		  layout->bar_width - 1);
}

static void draw_groups(const struct table_layout *layout, struct sheet *sheet)
{
	const struct table *table = layout->table;

	for (size_t first = 0, end; first < table->column_count; first = end) {
		unsigned start = table_layout_start(layout, first);

		end = table_group_end(table, first);
		if (!table->columns[first].group || table_layout_start(layout, end) == start)
			continue;
		unsigned stop = table_layout_start(layout, end) - COLUMN_GAP;

		sheet_pad(sheet, start);
		sheet_clip(sheet, STYLE_STRONG, table->columns[first].group, stop - start);
		sheet_pad(sheet, MIN(sheet->column + 1, stop));
		sheet_repeat(sheet, STYLE_FAINT, "─", stop - sheet->column);
	}
	if (sheet->column)
		sheet_end_row(sheet);
}

void table_layout_init(struct table_layout *layout, const struct table *table)
{
	layout->table = table;
	layout->widths = xcalloc(table->column_count + 1, sizeof(*layout->widths));
	for (size_t i = 0; i < table->column_count; i++)
		layout->widths[i] = MAX(text_width(table->columns[i].title), 1);
	for (size_t first = 0, end; first < table->column_count; first = end) {
		const char *group = table->columns[first].group;

		end = table_group_end(table, first);
		unsigned room = table_layout_start(layout, end) - COLUMN_GAP -
				table_layout_start(layout, first);

		if (group && text_width(group) > room)
			layout->widths[first] += text_width(group) - room;
	}
}

void table_layout_measure(struct table_layout *layout, size_t row)
{
	const struct table *table = layout->table;
	SCOPED(arena) arena = { 0 };

	for (size_t i = 0; i < table->column_count; i++) {
		struct cell cell = table->cell(table, row, i, &arena);
		unsigned width = text_width(cell_format(cell, &arena));

		layout->widths[i] = MAX(layout->widths[i], width);
		if (table->columns[i].bar && cell.type == CELL_SHARE)
			layout->largest_share = MAX(layout->largest_share, cell.share);
	}
}

unsigned table_layout_start(const struct table_layout *layout, size_t column)
{
	unsigned start = layout->indent;

	for (size_t i = 0; i < column; i++)
		start += layout->widths[i] ? layout->widths[i] + COLUMN_GAP : 0;
	return start;
}

void table_layout_draw_head(const struct table_layout *layout, struct sheet *sheet)
{
	SCOPED(arena) arena = { 0 };

	draw_groups(layout, sheet);
	for (size_t i = 0; i < layout->table->column_count; i++) {
		const char *mark =
			layout->sort_mark && i == layout->sort_column ? layout->sort_mark : "";

		if (layout->widths[i])
			draw_text(layout, sheet, i, STYLE_STRONG,
				  arena_printf(&arena, "%s%s", layout->table->columns[i].title,
					       mark));
	}
	sheet_end_row(sheet);
}

void table_layout_draw_row(const struct table_layout *layout, struct sheet *sheet, size_t row)
{
	const struct table *table = layout->table;
	SCOPED(arena) arena = { 0 };

	for (size_t i = 0; i < table->column_count; i++)
		if (layout->widths[i])
			draw_cell(layout, sheet, row, i, &arena);
	sheet_end_row(sheet);
}

void table_layout_fini(struct table_layout *layout)
{
	free(layout->widths);
	*layout = (struct table_layout){ 0 };
}
