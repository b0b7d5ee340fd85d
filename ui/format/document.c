// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/document.h"

#include <assert.h>
#include <math.h>

#include "ui/format/glyph.h"
#include "ui/format/html.h"
#include "ui/format/table_html.h"
#include "ui/format/table_layout.h"
#include "util/base/scoped.h"

enum {
	INDENT = 3,
	WIDEST_LABEL = 28,
	NARROWEST_TEXT = 10,
};

enum block_form {
	BLOCK_HEADING,
	BLOCK_PARAGRAPH,
	BLOCK_TABLE,
	BLOCK_BARS,
};

struct document_block {
	enum block_form form;
	enum style style;
	const char *lead, *text; /* a heading and its remark, or a label and its paragraph */
	const struct column *columns;
	const struct bar_part *parts;
	size_t count; /* of those */
	ARRAY(struct cell) cells;
	ARRAY(struct stacked_bar) bars;
};

void document_heading(struct document *document, enum style style, const char *text,
		      const char *remark)
{
	ARRAY_PUSH(&document->blocks,
		   (struct document_block){ BLOCK_HEADING, style, text, remark ? remark : "" });
}

void document_paragraph(struct document *document, const char *label, const char *text)
{
	ARRAY_PUSH(&document->blocks,
		   (struct document_block){ BLOCK_PARAGRAPH, .lead = label ? label : "",
					    .text = text });
}

void document_table(struct document *document, const struct column *columns, size_t count)
{
	ARRAY_PUSH(&document->blocks,
		   (struct document_block){ BLOCK_TABLE, .columns = columns, .count = count });
}

void document_row(struct document *document, const struct cell *cells)
{
	struct document_block *block = ARRAY_LAST(&document->blocks);

	assert(block->form == BLOCK_TABLE);
	for (size_t i = 0; i < block->count; i++)
		ARRAY_PUSH(&block->cells, cells[i]);
}

void document_bars(struct document *document, const struct bar_part *parts, size_t count)
{
	assert(count <= BAR_PARTS_MAX);
	ARRAY_PUSH(&document->blocks,
		   (struct document_block){ BLOCK_BARS, .parts = parts, .count = count });
}

void document_bar(struct document *document, struct stacked_bar bar)
{
	assert(ARRAY_LAST(&document->blocks)->form == BLOCK_BARS);
	ARRAY_PUSH(&ARRAY_LAST(&document->blocks)->bars, bar);
}

static struct cell cell_at(const struct table *table, size_t row, size_t column,
			   struct arena *arena UNUSED)
{
	const struct document_block *block = table->context;

	return block->cells.items[row * block->count + column];
}

static struct table table_of(const struct document_block *block)
{
	return (struct table){ .columns = block->columns,
			       .column_count = block->count,
			       .row_count = block->cells.count / block->count,
			       .cell = cell_at,
			       .context = block };
}

/* ---- On a sheet. */

/* Takes a character at a time from the widest text, until the table fits or none can give more. */
static void narrow_to_fit(struct table_layout *layout, unsigned room)
{
	const struct table *table = layout->table;

	while (table_layout_start(layout, table->column_count) > room + COLUMN_GAP) {
		unsigned *widest = NULL;

		for (size_t i = 0; i < table->column_count; i++)
			if (table->columns[i].left_aligned &&
			    (!widest || layout->widths[i] > *widest))
				widest = &layout->widths[i];
		if (!widest || *widest <= NARROWEST_TEXT)
			return;
		--*widest;
	}
}

static void draw_table(const struct document_block *block, struct sheet *sheet)
{
	struct table table = table_of(block);
	SCOPED(table_layout) layout = { .indent = INDENT };

	table_layout_init(&layout, &table);
	for (size_t row = 0; row < table.row_count; row++)
		table_layout_measure(&layout, row);
	narrow_to_fit(&layout, sheet->width);
	table_layout_draw_head(&layout, sheet);
	for (size_t row = 0; row < table.row_count; row++)
		table_layout_draw_row(&layout, sheet, row);
}

static void draw_bars(const struct document_block *block, struct sheet *sheet)
{
	unsigned label = 0, remark = 0;

	ARRAY_FOR_EACH(bar, &block->bars) {
		label = MAX(label, text_width(bar->label));
		remark = MAX(remark, text_width(bar->remark));
	}
	label = MIN(label, MIN(WIDEST_LABEL, sheet->width / 3)) + 2;
	unsigned width = sheet->width - MIN(INDENT + label + remark + 2, sheet->width);

	ARRAY_FOR_EACH(bar, &block->bars) {
		double reached = 0;
		unsigned filled = 0;

		sheet_pad(sheet, INDENT);
		sheet_clip(sheet, STYLE_PLAIN, bar->label, label - 2);
		sheet_pad(sheet, INDENT + label);
		sheet_right(sheet, STYLE_PLAIN, bar->remark, remark);
		sheet_pad(sheet, sheet->column + 2);
		/* Rounding the ends, and not the lengths, keeps equal bars equally long. */
		for (size_t part = 0; part < block->count; part++) {
			unsigned end = lround(fmin(reached += bar->shares[part], 1) * width);

			sheet_repeat(sheet, block->parts[part].style, block->parts[part].letter,
				     end - filled);
			filled = end;
		}
		sheet_end_row(sheet);
	}
	for (const struct bar_part *part = block->parts; part < block->parts + block->count;
	     part++) {
		if (text_width(part->title) + 2 > sheet_room(sheet))
			sheet_end_row(sheet);
		sheet_pad(sheet, INDENT);
		sheet_add(sheet, part->style, part->letter);
		sheet_printf(sheet, STYLE_FAINT, " %s   ", part->title);
	}
	sheet_end_row(sheet);
}

/* An empty row parts the blocks, except a paragraph from the text above it. */
void document_draw(const struct document *document, struct sheet *sheet)
{
	ARRAY_FOR_EACH(block, &document->blocks) {
		if (block != document->blocks.items &&
		    (block->form != BLOCK_PARAGRAPH || block[-1].form > BLOCK_PARAGRAPH))
			sheet_end_row(sheet);
		if (block->form == BLOCK_HEADING) {
			sheet_clip(sheet, block->style, block->lead, sheet->width * 2 / 3);
			sheet_pad(sheet, sheet->column + INDENT);
			sheet_wrap(sheet, STYLE_PLAIN, block->text);
		} else if (block->form == BLOCK_PARAGRAPH) {
			sheet_pad(sheet, INDENT);
			sheet_add(sheet, STYLE_STRONG, block->lead);
			sheet_wrap(sheet, STYLE_PLAIN, block->text);
		} else if (block->form == BLOCK_TABLE) {
			draw_table(block, sheet);
		} else {
			draw_bars(block, sheet);
		}
	}
}

/* ---- As HTML. The colours are the style sheet's. */

static const char *html_colour(enum style style)
{
	static const char *const colours[STYLE_END] = {
		[STYLE_FAINT] = "rule",	   [STYLE_BAD] = "write", [STYLE_CAUTION] = "caution",
		[STYLE_SHARED] = "shared", [STYLE_GOOD] = "good", [STYLE_DATA] = "read",
	};

	return colours[style] ? colours[style] : "ink";
}

static void write_bars(const struct document_block *block, FILE *out)
{
	fputs("<div style=\"display:grid;grid-template-columns:minmax(0,max-content) max-content minmax(40%,1fr);"
	      "gap:4px .75rem;margin:.75rem 0\">\n",
	      out);
	ARRAY_FOR_EACH(bar, &block->bars) {
		html_element(out, "span", bar->label);
		html_element(out, "span style=\"text-align:right\"", bar->remark);
		fputs("<span style=\"display:flex\">", out);
		for (size_t part = 0; part < block->count; part++)
			if (bar->shares[part] >= 0.001)
				fprintf(out,
					"<span title=\"%s\" style=\"width:%.1f%%;overflow:hidden;text-align:center;"
					"color:var(--paper);background:var(--%s)\">%s</span>",
					block->parts[part].title, 100 * bar->shares[part],
					html_colour(block->parts[part].style),
					bar->shares[part] >= 0.03 ? block->parts[part].letter : "");
		fputs("</span>\n", out);
	}
	fputs("</div>\n<p class=\"note\">", out);
	for (const struct bar_part *part = block->parts; part < block->parts + block->count; part++)
		fprintf(out,
			"<b style=\"padding:0 .3em;color:var(--paper);background:var(--%s)\">%s</b>&nbsp;%s &ensp;",
			html_colour(part->style), part->letter, part->title);
	fputs("</p>\n", out);
}

void document_write_html(const struct document *document, FILE *out)
{
	ARRAY_FOR_EACH(block, &document->blocks) {
		if (block->form == BLOCK_HEADING) {
			fprintf(out, "<h2 style=\"color:var(--%s)\">", html_colour(block->style));
			html_text(out, block->lead);
			fputs(" ", out);
			html_element(out, "small", block->text);
			fputs("</h2>\n", out);
		} else if (block->form == BLOCK_PARAGRAPH) {
			fputs("<p>", out);
			html_element(out, "b", block->lead);
			html_text(out, block->text);
			fputs("</p>\n", out);
		} else if (block->form == BLOCK_TABLE) {
			struct table table = table_of(block);

			html_table(out, &table);
		} else {
			write_bars(block, out);
		}
	}
}

void document_list_write_html(const struct document_list *list, size_t first, FILE *out)
{
	for (size_t i = first; list && i < list->count; i++) {
		html_element(out, "h1", list->titles[i]);
		document_write_html(list->get(list->context, i), out);
	}
}

void document_fini(struct document *document)
{
	ARRAY_FOR_EACH(block, &document->blocks) {
		ARRAY_FREE(&block->cells);
		ARRAY_FREE(&block->bars);
	}
	ARRAY_FREE(&document->blocks);
	arena_fini(&document->arena);
}
