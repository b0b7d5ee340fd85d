// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/table_html.h"

#include "ui/format/cell.h"
#include "ui/format/html.h"
#include "util/base/scoped.h"

enum {
	MAX_ROWS = 2000
};

static void write_groups(FILE *out, const struct table *table)
{
	if (!table_has_groups(table))
		return;
	fputs("<tr class=\"groups\">", out);
	for (size_t first = 0, end; first < table->column_count; first = end) {
		end = table_group_end(table, first);
		fprintf(out, "<th colspan=\"%zu\">", end - first);
		html_text(out, table->columns[first].group ? table->columns[first].group : "");
		fputs("</th>", out);
	}
	fputs("</tr>\n", out);
}

static void write_head(FILE *out, const struct table *table)
{
	fputs("<thead>", out);
	write_groups(out, table);
	fputs("<tr>", out);
	for (size_t i = 0; i < table->column_count; i++)
		html_element(out, table->columns[i].left_aligned ? "th class=\"text\"" : "th",
			     table->columns[i].title);
	fputs("</tr></thead>\n", out);
}

static void write_row(FILE *out, const struct table *table, size_t row)
{
	SCOPED(arena) arena = { 0 };

	fputs("<tr>", out);
	for (size_t i = 0; i < table->column_count; i++)
		html_element(out, table->columns[i].left_aligned ? "td class=\"text\"" : "td",
			     cell_format(table->cell(table, row, i, &arena), &arena));
	fputs("</tr>\n", out);
}

void html_table(FILE *out, const struct table *table)
{
	fputs("<div class=\"scroll\"><table class=\"sortable\">", out);
	write_head(out, table);
	fputs("<tbody>\n", out);
	for (size_t row = 0; row < MIN(table->row_count, MAX_ROWS); row++)
		write_row(out, table, row);
	fputs("</tbody></table></div>\n", out);
	if (table->row_count > MAX_ROWS)
		fprintf(out,
			"<p class=\"note\">The first %d of %zu rows; --format csv has all.</p>\n",
			MAX_ROWS, table->row_count);
}

void table_set_write_html(FILE *out, const struct table_set *set)
{
	html_begin_page(out, set->title ? set->title : "memprof");
	for (size_t i = 0; i < set->table_count; i++) {
		if (set->tables[i].title)
			html_element(out, "h2", set->tables[i].title);
		html_table(out, &set->tables[i]);
	}
	html_end_page(out, set->notes);
}
