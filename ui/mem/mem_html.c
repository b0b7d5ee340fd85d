// SPDX-License-Identifier: GPL-2.0-only
#include "ui/mem/mem_html.h"

#include <inttypes.h>

#include "ui/format/html.h"
#include "ui/format/phrases.h"
#include "ui/format/table_html.h"
#include "ui/mem/histogram.h"
#include "util/base/scoped.h"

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
