// SPDX-License-Identifier: GPL-2.0-only
#include "ui/mem/mem_stdio.h"

#include <inttypes.h>

#include "ui/format/callers_text.h"
#include "ui/format/cell.h"
#include "ui/format/escape.h"
#include "ui/format/glyph.h"
#include "ui/format/phrases.h"
#include "ui/format/put.h"
#include "util/base/digits.h"
#include "util/base/scoped.h"

/*
 * The titles and rows of one table. With perf's default keys nearly every sample is a row, so this
 * prints millions of them: it never reads a table twice, and it formats a cell only where that
 * differs from the one above.
 */
struct stdio_rows {
	const struct mem_section *section;
	const struct table *table;
	const char *separator;
	struct stdio_column *columns;
	struct buffer line; /* the row above */
	struct buffer text;
};

enum {
	MEASURED_ROWS = 5000,
	GAP = 2,
};

struct stdio_column {
	unsigned width;
	bool is_cut; /* the user chose the width */
	struct cell above;
	struct buffer drawn; /* @above with the gap before it */
	size_t start; /* of that in the line */
};

static void widen(struct stdio_column *column, const char *text)
{
	unsigned width = text ? text_width(text) : 0;

	column->width = MAX(column->width, width);
}

static void measure_row(struct stdio_rows *rows, size_t row)
{
	SCOPED(arena) arena = { 0 };

	for (size_t i = 0; i < rows->table->column_count; i++) {
		struct cell cell = rows->table->cell(rows->table, row, i, &arena);

		widen(&rows->columns[i],
		      cell.type == CELL_SHARE ? "100.00%" : cell_format(cell, &arena));
	}
}

static void stdio_rows_init(struct stdio_rows *rows, const struct mem_section *section,
			    const struct stdio_style *style)
{
	const struct table *table = &section->table;

	*rows = (struct stdio_rows){ section, table, style->separator,
				     xcalloc(table->column_count, sizeof(*rows->columns)) };
	for (size_t row = 0; row < MIN(table->row_count, MEASURED_ROWS); row++)
		measure_row(rows, row);
	for (size_t i = 0; i < table->column_count; i++) {
		struct stdio_column *column = &rows->columns[i];

		widen(column, table->columns[i].title);
		if (table->row_count > MEASURED_ROWS)
			widen(column, section->longest_texts[i]);
		column->is_cut = i < style->widths.count && style->widths.items[i];
		if (column->is_cut)
			column->width = style->widths.items[i];
	}
}

static void add_repeated(struct buffer *out, char letter, size_t count)
{
	memset(buffer_extend(out, count), letter, count);
}

static void add_cut(struct buffer *out, const char *text, unsigned width)
{
	SCOPED(buffer) safe = { 0 };

	escape_terminal(&safe, text);
	for (const char *next = buffer_text(&safe); *next;) {
		struct glyph glyph = glyph_at(next);

		if (glyph.width > width)
			break;
		buffer_add(out, next, glyph.size);
		next += glyph.size;
		width -= glyph.width;
	}
	add_repeated(out, ' ', width);
}

static void add_aligned(const struct stdio_rows *rows, size_t position, const char *text,
			struct buffer *out)
{
	const struct stdio_column *column = &rows->columns[position];
	bool left = rows->table->columns[position].left_aligned;
	size_t length = strlen(text);
	bool plain = is_plain_ascii((const uint8_t *)text, length);
	size_t width = plain ? length : text_width(text);
	size_t padding = column->width - MIN(width, column->width);
	bool is_last = position + 1 == rows->table->column_count;

	put_spaces(out, 0, GAP + (left ? 0 : padding));
	if (column->is_cut && width > column->width && left)
		add_cut(out, text, column->width);
	else if (plain)
		put_bytes(out, text, length);
	else
		escape_terminal(out, text);
	if (left && !is_last)
		put_spaces(out, 0, padding);
}

static void add_field(const struct stdio_rows *rows, size_t position, const char *text,
		      struct buffer *out)
{
	if (!rows->separator) {
		add_aligned(rows, position, text, out);
		return;
	}
	if (position)
		buffer_add_text(out, rows->separator);
	stdio_add_field(out, text, rows->separator);
}

/* In an aligned table, the comment sign takes the place of the first gap. */
static void end_comment(struct stdio_rows *rows, FILE *out)
{
	fprintf(out, "# %s\n", buffer_text(&rows->text) + (rows->separator ? 0 : GAP));
	rows->text.size = 0;
}

static void print_groups(struct stdio_rows *rows, FILE *out)
{
	size_t used = 0;

	for (size_t first = 0, end; first < rows->table->column_count; first = end) {
		const char *group = rows->table->columns[first].group;
		size_t width = 0;

		end = table_group_end(rows->table, first);
		for (size_t i = first; i < end; i++)
			width += GAP + rows->columns[i].width;
		size_t rule = width - MIN(width, GAP + strlen(group ? group : "") + 2);

		add_repeated(&rows->text, ' ', group ? GAP : width);
		if (!group)
			continue;
		add_repeated(&rows->text, '-', rule / 2);
		buffer_printf(&rows->text, " %s ", group);
		add_repeated(&rows->text, '-', rule - rule / 2);
		used = rows->text.size;
	}
	rows->text.size = used;
	if (used)
		end_comment(rows, out);
}

static void stdio_rows_print_titles(struct stdio_rows *rows, FILE *out)
{
	if (!rows->separator)
		print_groups(rows, out);
	for (size_t i = 0; i < rows->table->column_count; i++)
		add_field(rows, i, rows->table->columns[i].title, &rows->text);
	end_comment(rows, out);
	if (rows->separator)
		return;
	for (size_t i = 0; i < rows->table->column_count; i++) {
		add_repeated(&rows->text, ' ', GAP);
		add_repeated(&rows->text, '.', rows->columns[i].width);
	}
	end_comment(rows, out);
	fputs("#\n", out);
}

/* Returns false if the cell no longer fits its place in the line. */
static bool redraw(struct stdio_rows *rows, size_t position, struct cell cell, struct arena *arena)
{
	struct stdio_column *column = &rows->columns[position];
	size_t old_size = column->drawn.size;
	char digits[DIGITS_MAX + 1];

	if (cell.type == CELL_COUNT)
		*digits_decimal(digits, cell.number) = '\0';
	column->above = cell;
	column->drawn.size = 0;
	add_field(rows, position, cell.type == CELL_COUNT ? digits : cell_format(cell, arena),
		  &column->drawn);
	if (column->drawn.size != old_size || !rows->line.bytes)
		return false;
	memcpy(rows->line.bytes + column->start, column->drawn.bytes, old_size);
	return true;
}

static void join_line(struct stdio_rows *rows)
{
	rows->line.size = 0;
	for (size_t i = 0; i < rows->table->column_count; i++) {
		rows->columns[i].start = rows->line.size;
		buffer_add(&rows->line, rows->columns[i].drawn.bytes, rows->columns[i].drawn.size);
	}
	buffer_add_u8(&rows->line, '\n');
}

static void update_line(struct stdio_rows *rows, size_t row, bool follows, struct cell *cells,
			struct arena *arena)
{
	uint64_t changed = rows->section->read_row(rows->table, row, follows, cells, arena);
	bool fits = true;

	/* The shift keeps the last bit, which stands for all further columns. */
	for (size_t i = 0; changed && i < rows->table->column_count;
	     i++, changed = changed >> 1 | (changed & UINT64_C(1) << 63)) {
		const struct cell *above = &rows->columns[i].above;

		if (changed & 1 &&
		    (!follows || cells[i].type != above->type || cells[i].number != above->number))
			fits &= redraw(rows, i, cells[i], arena);
	}
	if (!fits)
		join_line(rows);
}

static void stdio_rows_print(struct stdio_rows *rows, size_t first, size_t count, FILE *out)
{
	/* While the arena lasts, equal pointers are equal texts. */
	SCOPED(arena) arena = { 0 };
	struct cell *cells = ARENA_NEW(&arena, struct cell, rows->table->column_count);

	for (size_t row = first; row < first + count; row++) {
		update_line(rows, row, row > first, cells, &arena);
		buffer_add(&rows->text, rows->line.bytes, rows->line.size);
	}
	fwrite(rows->text.bytes, 1, rows->text.size, out);
	rows->text.size = 0;
}

static void stdio_rows_fini(struct stdio_rows *rows)
{
	for (size_t i = 0; rows->columns && i < rows->table->column_count; i++)
		buffer_fini(&rows->columns[i].drawn);
	free(rows->columns);
	buffer_fini(&rows->line);
	buffer_fini(&rows->text);
}

enum {
	BATCH_ROWS = 512,
	CALLERS_INDENT = 12,
};

#define print_comment(out, ...) escape_print_line(out, "# ", __VA_ARGS__)

static void print_sample_count(FILE *out, const struct mem_section *section)
{
	const char *unit = " KMG";
	uint64_t count = section->base_samples;

	for (; count > 1000 && unit[1]; unit++)
		count /= 1000;
	print_comment(out, "Samples: %" PRIu64 "%c of event '%s'", count, *unit,
		      section->table.title);
}

static void print_latency(FILE *out, const char *label, struct latency_summary latency)
{
	SCOPED(arena) arena = { 0 };

	if (latency.samples)
		print_comment(out, "%-13s: %s", label, words_latency(&arena, latency));
}

static void print_totals(FILE *out, const struct mem_view *view, const struct mem_section *section)
{
	print_sample_count(out, section);
	print_comment(out, "%s: %" PRIu64,
		      view->by_period ? "Event count (approx.)" : "Total weight ",
		      section->base_weight);
	print_comment(out, "Sort order   : %s", view->sort_order);
	if (section->samples != section->base_samples)
		print_comment(out, "Selected     : %" PRIu64 " samples of weight %" PRIu64,
			      section->samples, section->total_weight);
	print_latency(out, "Latency", section->latency);
	print_latency(out, "Issue", section->issue_latency);
	print_latency(out, "Translation", section->translation_latency);
	fputs("#\n", out);
}

static void print_callers(const struct printer *printer, const struct mem_view *view,
			  size_t section, size_t row)
{
	SCOPED(arena) arena = { 0 };
	SCOPED(sheet) sheet = printer_sheet(printer);
	const struct caller *root = view->callers(view, section, row, &arena);

	if (!root || !root->caller_count)
		return;
	callers_draw(&sheet, CALLERS_INDENT, root, NULL);
	sheet_end_row(&sheet);
	printer_flush(printer, &sheet);
}

static void print_section(const struct printer *printer, const struct mem_view *view, size_t index,
			  const struct stdio_style *style)
{
	const struct mem_section *section = &view->sections[index];
	size_t count = section->table.row_count, batch = view->callers ? 1 : BATCH_ROWS;
	SCOPED(stdio_rows) rows = { 0 };

	stdio_rows_init(&rows, section, style);
	if (!style->quiet) {
		print_totals(printer->out, view, section);
		stdio_rows_print_titles(&rows, printer->out);
	}
	for (size_t row = 0; row < count && !ferror(printer->out); row += batch) {
		stdio_rows_print(&rows, row, MIN(count - row, batch), printer->out);
		if (view->callers)
			print_callers(printer, view, index, row);
	}
	if (section->rows_left_out && !style->quiet)
		print_comment(printer->out, "Rows left out: %zu", section->rows_left_out);
	fputs(style->quiet ? "\n" : "\n\n", printer->out);
}

void mem_view_print(const struct printer *printer, const struct mem_view *view,
		    const struct stdio_style *style)
{
	if (!style->quiet)
		fprintf(printer->out, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
			view->lost_samples);
	for (size_t i = 0; i < view->section_count; i++)
		print_section(printer, view, i, style);
	ARRAY_FOR_EACH(note, &view->notes->list)
		if (note->level == NOTE_REMARK && !style->quiet)
			print_comment(printer->out, "Note: %s", note->text);
}

void stdio_add_field(struct buffer *out, const char *text, const char *separator)
{
	for (const char *found; (found = strstr(text, separator));
	     text = found + strlen(separator)) {
		SCOPED_FREE char *before = xstrndup(text, found - text);

		escape_terminal(out, before);
		buffer_add_u8(out, '.');
	}
	escape_terminal(out, text);
}
