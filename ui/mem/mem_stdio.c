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

enum {
	MEASURED_ROWS = 5000,
	BATCH_ROWS = 512,
	GAP = 2,
	CALLERS_INDENT = 12,
};

struct stdio_column {
	unsigned width;
	bool is_cut; /* the user chose the width */
};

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
	FILE *out;
	struct buffer text; /* of a title */
	struct buffer drawn[MEM_READERS_MAX]; /* rows that wait for their turn */
};

static void widen(struct stdio_column *column, const char *text)
{
	unsigned width = text ? text_width(text) : 0;

	column->width = MAX(column->width, width);
}

static void measure_rows(struct stdio_rows *rows)
{
	const struct table *table = rows->table;
	SCOPED(arena) arena = { 0 };
	struct cell *cells = ARENA_NEW(&arena, struct cell, table->column_count);

	for (size_t row = 0; row < MIN(table->row_count, MEASURED_ROWS); row++) {
		uint64_t changed = rows->section->read_row(table, row, row > 0, cells, &arena);

		for (size_t i = 0; (i = next_column(changed, i)) < table->column_count; i++)
			widen(&rows->columns[i], cells[i].type == CELL_SHARE ?
							 "100.00%" :
							 cell_format(cells[i], &arena));
	}
}

static void stdio_rows_init(struct stdio_rows *rows, const struct mem_section *section,
			    const struct stdio_style *style, FILE *out)
{
	const struct table *table = &section->table;

	*rows = (struct stdio_rows){ section, table, style->separator,
				     xcalloc(table->column_count, sizeof(*rows->columns)), out };
	measure_rows(rows);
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

struct drawn_field {
	struct cell cell;
	size_t start, size; /* in the line, with the gap before it */
};

/* The row that was drawn last, which the next one overwrites in part. */
struct drawn_line {
	struct buffer text, scratch;
	size_t count;
	struct drawn_field *fields;
};

static void drawn_line_fini(struct drawn_line *line)
{
	buffer_fini(&line->text);
	buffer_fini(&line->scratch);
}

static void resize_field(struct drawn_line *line, struct drawn_field *field, size_t size)
{
	size_t end = field->start + field->size, rest = line->text.size - end;

	line->text.size = 0;
	uint8_t *text = buffer_extend(&line->text, field->start + size + rest);

	memmove(text + field->start + size, text + end, rest);
	for (struct drawn_field *later = field + 1; later < line->fields + line->count; later++)
		later->start = later->start + size - field->size;
	field->size = size;
}

/* Nearly every cell is plain and fills its column, and so needs neither escaping nor moving. */
static bool overwrite_field(const struct stdio_rows *rows, struct drawn_line *line, size_t position,
			    const uint8_t *text, size_t length)
{
	const struct drawn_field *field = &line->fields[position];
	size_t width = rows->columns[position].width;
	bool left = rows->table->columns[position].left_aligned;

	if (rows->separator || field->size != GAP + width || length > width ||
	    (left && position + 1 == line->count) || !is_plain_ascii(text, length))
		return false;
	uint8_t *place = line->text.bytes + field->start + GAP;

	if (length < width)
		memset(place, ' ', width);
	memcpy(place + (left ? 0 : width - length), text, length);
	return true;
}

static void redraw(const struct stdio_rows *rows, struct drawn_line *line, size_t position,
		   struct cell cell, struct arena *arena)
{
	struct drawn_field *field = &line->fields[position];
	char digits[DIGITS_MAX + 1] = "";

	if (cell.type == CELL_COUNT)
		digits_decimal(digits, cell.number);
	const char *text = cell.type == CELL_COUNT ? digits : cell_format(cell, arena);

	field->cell = cell;
	if (overwrite_field(rows, line, position, (const uint8_t *)text, strlen(text)))
		return;
	line->scratch.size = 0;
	add_field(rows, position, text, &line->scratch);
	if (UNLIKELY(line->scratch.size != field->size))
		resize_field(line, field, line->scratch.size);
	if (field->size)
		memcpy(line->text.bytes + field->start, line->scratch.bytes, field->size);
}

static void draw_rows(struct stdio_rows *rows, unsigned reader, const struct table *table,
		      size_t first, size_t count)
{
	/* While the arena lasts, equal pointers are equal texts. */
	SCOPED(arena) arena = { 0 };
	struct cell *cells = ARENA_NEW(&arena, struct cell, table->column_count);
	SCOPED(drawn_line) line = { .count = table->column_count,
				    ARENA_NEW(&arena, struct drawn_field, table->column_count) };
	/* A copy, since the readers' buffers share a cache line. */
	struct buffer drawn = rows->drawn[reader];

	buffer_add_u8(&line.text, '\n');
	for (size_t row = first; row < first + count; row++) {
		uint64_t changed = rows->section->read_row(table, row, row > first, cells, &arena);

		for (size_t i = 0; (i = next_column(changed, i)) < line.count; i++)
			if (row == first || cells[i].type != line.fields[i].cell.type ||
			    cells[i].number != line.fields[i].cell.number)
				redraw(rows, &line, i, cells[i], &arena);
		put_bytes(&drawn, (const char *)line.text.bytes, line.text.size);
	}
	rows->drawn[reader] = drawn;
}

static void draw_piece(void *rows, unsigned reader, const struct table *piece)
{
	draw_rows(rows, reader, piece, 0, piece->row_count);
}

static bool write_drawn(void *context, unsigned reader)
{
	struct stdio_rows *rows = context;
	struct buffer *drawn = &rows->drawn[reader];

	fwrite(drawn->bytes, 1, drawn->size, rows->out);
	drawn->size = 0;
	return !ferror(rows->out);
}

static void stdio_rows_fini(struct stdio_rows *rows)
{
	free(rows->columns);
	buffer_fini(&rows->text);
	for (size_t i = 0; i < COUNT_OF(rows->drawn); i++)
		buffer_fini(&rows->drawn[i]);
}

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

static void print_rows(const struct printer *printer, const struct mem_view *view, size_t index,
		       struct stdio_rows *rows)
{
	size_t count = rows->table->row_count, batch = view->callers ? 1 : BATCH_ROWS;

	if (!view->callers && rows->section->read_in_pieces) {
		rows->section->read_in_pieces(
			rows->table, &(struct table_sink){ draw_piece, write_drawn, rows });
		return;
	}
	for (size_t row = 0; row < count; row += batch) {
		draw_rows(rows, 0, rows->table, row, MIN(count - row, batch));
		if (!write_drawn(rows, 0))
			return;
		if (view->callers)
			print_callers(printer, view, index, row);
	}
}

static void print_section(const struct printer *printer, const struct mem_view *view, size_t index,
			  const struct stdio_style *style)
{
	const struct mem_section *section = &view->sections[index];
	SCOPED(stdio_rows) rows = { 0 };

	stdio_rows_init(&rows, section, style, printer->out);
	if (!style->quiet) {
		print_totals(printer->out, view, section);
		stdio_rows_print_titles(&rows, printer->out);
	}
	print_rows(printer, view, index, &rows);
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
