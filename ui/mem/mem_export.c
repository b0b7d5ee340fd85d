// SPDX-License-Identifier: GPL-2.0-only
#include "ui/mem/mem_export.h"

#include <inttypes.h>

#include "ui/format/html.h"
#include "ui/format/phrases.h"
#include "ui/format/profile_json.h"
#include "ui/format/table_csv.h"
#include "ui/format/table_html.h"
#include "ui/format/table_json.h"
#include "ui/mem/histogram.h"
#include "util/base/scoped.h"

static void write_row(struct json *json, const struct mem_view *view, size_t section, size_t row)
{
	SCOPED(arena) arena = { 0 };
	const struct caller *root =
		view->callers ? view->callers(view, section, row, &arena) : NULL;

	json_break(json);
	json_begin_object(json, NULL);
	json_row_members(json, &view->sections[section].table, row);
	if (root)
		json_callers(json, "callers", root);
	json_end_object(json);
}

static void write_section(struct json *json, const struct mem_view *view, size_t index)
{
	const struct mem_section *section = &view->sections[index];

	json_break(json);
	json_begin_object(json, NULL);
	json_string(json, "event", section->table.title);
	json_u64(json, "samples", section->samples);
	json_u64(json, "total_weight", section->total_weight);
	json_u64(json, "base_weight", section->base_weight);
	json_u64(json, "rows_left_out", section->rows_left_out);
	json_latency(json, "latency", section->latency);
	json_latency(json, "issue_latency", section->issue_latency);
	json_latency(json, "translation_latency", section->translation_latency);
	json_begin_array(json, "histogram");
	for (size_t i = 0; section->latency.samples && i < LATENCY_BUCKETS; i++)
		json_u64(json, NULL, section->histogram[i]);
	json_end_array(json);
	json_begin_array(json, "rows");
	for (size_t row = 0; row < section->table.row_count; row++)
		write_row(json, view, index, row);
	json_end_array(json);
	json_end_object(json);
}

static bool same_columns(const struct table *a, const struct table *b)
{
	for (size_t i = 0; i < MIN(a->column_count, b->column_count); i++)
		if (strcmp(a->columns[i].key, b->columns[i].key) != 0)
			return false;
	return a->column_count == b->column_count;
}

void mem_view_write_json(FILE *out, const struct mem_view *view)
{
	struct json json = { out };

	json_begin_report(&json, view->file, view->host, view->source);
	json_string(&json, "sort", view->sort_order);
	json_begin_array(&json, "events");
	for (size_t i = 0; i < view->section_count; i++)
		write_section(&json, view, i);
	json_end_array(&json);
	json_notes(&json, view->notes);
	json_end_object(&json);
}

void mem_view_write_csv(FILE *out, const struct mem_view *view)
{
	struct csv csv = { out };

	for (size_t i = 0; i < view->section_count; i++) {
		const struct table *table = &view->sections[i].table;

		if (!i || !same_columns(table, &view->sections[i - 1].table)) {
			fputs(i ? "\n" : "", out);
			csv_text(&csv, "host");
			csv_text(&csv, "event");
			csv_table_keys(&csv, table);
			csv_end_row(&csv);
		}
		for (size_t row = 0; row < table->row_count; row++) {
			csv_text(&csv, view->host);
			csv_text(&csv, table->title);
			csv_table_cells(&csv, table, row);
			csv_end_row(&csv);
		}
	}
}

static void write_histogram(FILE *out, const struct mem_section *section)
{
	SCOPED(arena) arena = { 0 };
	struct histogram_bar bars[LATENCY_BUCKETS];
	size_t count = histogram_bars(section, bars, &arena);

	if (!count)
		return;
	fprintf(out, "<p><b>Latency:</b> %s</p>\n", words_latency(&arena, section->latency));
	fputs("<table class=\"histogram\"><tr><th>Cycles</th><th>Samples</th><th></th></tr>\n",
	      out);
	for (size_t i = 0; i < count; i++)
		fprintf(out,
			"<tr><td>%s</td><td>%" PRIu64
			"</td><td><div style=\"width:%.1f%%\"></div></td></tr>\n",
			bars[i].range, bars[i].samples, 100 * bars[i].length);
	fputs("</table>\n", out);
}

void mem_view_write_html(FILE *out, const struct mem_view *view)
{
	SCOPED(arena) arena = { 0 };

	html_begin_page(out, "Memory accesses");
	html_origin(out, view->file, view->host);
	for (size_t i = 0; i < view->section_count; i++) {
		const struct mem_section *section = &view->sections[i];

		html_element(out, "h2",
			     arena_printf(&arena, "%s: %s", section->table.title,
					  words_count(&arena, section->samples, "sample")));
		write_histogram(out, section);
		html_table(out, &section->table);
		if (section->rows_left_out)
			fprintf(out, "<p class=\"note\">A limit leaves out %zu more rows.</p>\n",
				section->rows_left_out);
	}
	html_end_page(out, view->notes);
}
