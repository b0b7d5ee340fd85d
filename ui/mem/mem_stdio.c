// SPDX-License-Identifier: GPL-2.0-only
#include "ui/mem/mem_stdio.h"

#include <inttypes.h>

#include "ui/format/callers_text.h"
#include "ui/format/escape.h"
#include "ui/format/phrases.h"
#include "ui/mem/stdio_rows.h"
#include "util/base/scoped.h"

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
