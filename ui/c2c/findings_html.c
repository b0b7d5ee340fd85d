// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/findings_html.h"

#include "ui/c2c/counter_table.h"
#include "ui/c2c/finding_html.h"
#include "ui/c2c/line_table.h"
#include "ui/c2c/matrix_text.h"
#include "ui/c2c/queries.h"
#include "ui/c2c/view_tables.h"
#include "ui/c2c/words.h"
#include "ui/format/html.h"
#include "ui/format/table_html.h"
#include "util/base/scoped.h"

enum {
	SLOTS_PER_BAR = 2
};

static void write_section(FILE *out, struct table table)
{
	fprintf(out, "<section id=\"%s\">", table.key);
	html_element(out, "h2", table.title);
	html_table(out, &table);
	fputs("</section>\n", out);
}

static void write_matrix_cell(FILE *out, double samples, const struct matrix_summary *summary)
{
	SCOPED(arena) arena = { 0 };

	fprintf(out, "<td style=\"--heat:%.0f%%\">", 55 * samples / summary->largest);
	html_text(out, samples > 0 ? words_share(&arena, samples / summary->total) : "");
	fputs("</td>", out);
}

static void write_matrix(FILE *out, const struct findings *findings, enum matrix_axis axis)
{
	SCOPED(arena) arena = { 0 };
	struct contention_matrix matrix =
		findings->queries->matrix(findings->context, axis, &arena);
	struct matrix_summary summary = matrix_summarise(&matrix, axis, &arena);
	size_t count = summary.total > 0 ? matrix.ids.count : 0;

	if (axis != AXIS_THREAD && count < 2)
		return;
	fprintf(out, "<details%s><summary>By %s</summary>", axis == AXIS_THREAD ? " open" : "",
		summary.noun);
	html_element(out, "p class=\"note\"", summary.sentences);
	fputs("<div class=\"scroll\"><table class=\"matrix\"><tr><th></th>", out);
	for (size_t i = 0; i < count; i++)
		fprintf(out, "<th>%d</th>", matrix.ids.ids[i]);
	for (size_t row = 0; row < count; row++) {
		fprintf(out, "</tr>\n<tr><th>%d</th>", matrix.ids.ids[row]);
		for (size_t i = 0; i < count; i++)
			write_matrix_cell(out, matrix.cells[row * count + i], &summary);
	}
	fputs("</tr></table></div></details>\n", out);
}

static uint64_t bar_samples(const uint64_t *slots, unsigned first)
{
	uint64_t sum = 0;

	for (unsigned i = 0; i < SLOTS_PER_BAR; i++)
		sum += slots[first + i];
	return sum;
}

static void write_path(FILE *out, const char *kind, const uint64_t *slots, uint64_t peak)
{
	fprintf(out, "<path class=\"%s\" d=\"M0 100", kind);
	for (unsigned i = 0; i < HISTORY_SLOTS; i += SLOTS_PER_BAR)
		fprintf(out, "V%.0fh%d", 100 - 100.0 * bar_samples(slots, i) / peak, SLOTS_PER_BAR);
	fputs("V100z\"/>", out);
}

/* Draws @part in front of @whole, which may be NULL. */
static void write_strip(FILE *out, const char *label, const uint64_t *whole, const uint64_t *part)
{
	uint64_t peak = 1;

	for (unsigned i = 0; i < HISTORY_SLOTS; i += SLOTS_PER_BAR)
		peak = MAX(peak, bar_samples(whole ? whole : part, i));
	html_element(out, "span", label);
	fprintf(out, "<svg viewBox=\"0 0 %d 100\" preserveAspectRatio=\"none\">", HISTORY_SLOTS);
	if (whole)
		write_path(out, "whole", whole, peak);
	write_path(out, "part", part, peak);
	fputs("</svg>\n", out);
}

static void write_history(FILE *out, struct line_names *names)
{
	SCOPED(arena) arena = { 0 };
	const struct contention_history *history =
		names->findings->queries->history(names->findings->context, &arena);

	if (!history_has_times(history))
		return;
	fprintf(out,
		"<h2>Contention over time</h2><p class=\"note\">Samples over the %s of the "
		"recording, each row to its own scale.</p><div class=\"history\">\n",
		words_duration(&arena, history->last_ns - history->first_ns));
	write_strip(out, "Contended, in front of all", history->all, history->contended);
	for (size_t i = 0; i < history->finding_count; i++)
		write_strip(out,
			    arena_printf(&arena, "#%zu %s", i + 1,
					 words_short_name(
						 &arena,
						 line_names_data(names,
								 names->findings->list[i].lines[0]),
						 30)),
			    NULL, history->findings[i]);
	fputs("</div>\n", out);
}

static void write_views(FILE *out, const struct findings *findings,
			const struct patch_query *patches, size_t top)
{
	SCOPED(line_names) names = { findings };
	SCOPED(arena) arena = { 0 };
	struct function_pairs pairs = findings->queries->pairs(findings->context, &arena);
	const char *others = words_other_lines(&arena, findings);

	html_element(out, "p class=\"note\"", words_introduction);
	if (findings->list_count)
		write_section(out, finding_table(&names, &arena));
	for (size_t i = 0; i < MIN(top, findings->list_count); i++)
		html_finding(out, findings, patches, i);
	if (top < findings->list_count)
		fprintf(out,
			"<p class=\"note\">Findings after #%zu are only listed; --top N shows more in full.</p>\n",
			top);
	if (others)
		html_element(out, "p class=\"note\"", others);
	if (findings->line_count > findings->list_count)
		write_section(out, line_table(&names, &arena));
	if (pairs.count)
		write_section(out, pair_table(&pairs));
	fputs("<h2>Who takes cache lines from whom</h2>\n", out);
	for (enum matrix_axis axis = AXIS_THREAD; axis <= AXIS_NODE; axis++)
		write_matrix(out, findings, axis);
	write_history(out, &names);
	write_section(out, counter_table(findings, &arena));
}

void findings_write_html(FILE *out, const struct findings *findings,
			 const struct patch_query *patches, const struct document_list *documents,
			 size_t top)
{
	SCOPED(arena) arena = { 0 };

	html_begin_page(out, words_overview(&arena, findings));
	html_origin(out, findings->file, findings->host);
	html_conclusion(out, findings);
	if (findings->line_count)
		write_views(out, findings, patches, top);
	document_list_write_html(documents, 0, out);
	html_end_page(out, findings->notes);
}
