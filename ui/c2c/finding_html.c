// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/finding_html.h"

#include <inttypes.h>

#include "ui/c2c/byte_map_html.h"
#include "ui/c2c/excerpt_text.h"
#include "ui/c2c/objects.h"
#include "ui/c2c/queries.h"
#include "ui/c2c/uses.h"
#include "ui/c2c/words.h"
#include "ui/format/html.h"
#include "ui/format/table_html.h"
#include "util/base/scoped.h"

enum {
	MAX_USES = 200,
	USES_WITH_CODE = 8,
	CALLER_DEPTH = 12,
};

struct card {
	FILE *out;
	const struct findings *findings;
	size_t line;
	struct line_detail detail;
	struct arena *arena;
};

static void write_remark(FILE *out, const char *kind, const char *label, const char *text)
{
	if (!text)
		return;
	fprintf(out, "<p class=\"%s\"><b>%s</b> ", kind, label);
	html_text(out, text);
	fputs("</p>\n", out);
}

static void write_headline(const struct card *card, const struct line_summary *line)
{
	fputs("<h3>", card->out);
	if (line->finding)
		fprintf(card->out, "%zu. ", line->finding);
	html_element(card->out, "span class=\"verdict\"", verdict_words(line->verdict)->label);
	html_element(card->out, "span",
		     arena_printf(card->arena, "%s of samples",
				  words_share(card->arena, summary_share(line))));
	html_element(card->out, "small", words_parties(card->arena, line));
	html_element(card->out, "small", words_evidence(line->evidence));
	fputs("</h3>\n", card->out);
}

static void write_objects(const struct card *card)
{
	struct described_objects objects = objects_describe(&card->detail, card->arena);

	for (size_t i = 0; i < objects.count; i++) {
		fputs("<p>", card->out);
		html_element(card->out, "code class=\"object\"", objects.items[i].what);
		html_element(card->out, "small", objects.items[i].origin);
		fputs("</p>\n", card->out);
	}
}

static struct cell use_cell(const struct table *table, size_t row, size_t column,
			    struct arena *arena UNUSED)
{
	const struct line_use_row *use = (const struct line_use_row *)table->context + row;
	const struct cell cells[] = {
		cell_text(use->bytes),	  cell_text(use->access->data), cell_text(use->who),
		cell_text(use->function), cell_text(use->srcline),	cell_count(use->loads),
		cell_count(use->stores),
	};

	return cells[column];
}

static void write_uses(const struct card *card)
{
	static const struct column columns[] = {
		{ "bytes", "Bytes", .left_aligned = true },
		{ "data", "Data", .left_aligned = true },
		{ "use", "Use", .left_aligned = true },
		{ "function", "Function", .left_aligned = true },
		{ "srcline", "Source", .left_aligned = true },
		{ "loads", "Loads" },
		{ "stores", "Stores" },
	};
	struct line_uses uses = line_uses_of(&card->detail, MAX_USES, card->arena);

	html_table(card->out, &(struct table){ "uses", NULL, columns, COUNT_OF(columns), uses.count,
					       use_cell, uses.rows });
	if (uses.left_out)
		fprintf(card->out, "<p class=\"note\">And %zu more with fewer samples.</p>\n",
			uses.left_out);
}

static void write_excerpt(const struct card *card, struct excerpt excerpt, enum excerpt_kind kind)
{
	html_element(card->out, "p class=\"note\"", excerpt.title ? excerpt.title : "");
	fputs("<div class=\"scroll\"><table class=\"code\">\n", card->out);
	for (size_t i = 0; i < excerpt.row_count; i++) {
		const struct excerpt_row *row = &excerpt.rows[i];

		fputs(row->is_access ? "<tr class=\"access\">" : "<tr>", card->out);
		html_element(card->out, "td",
			     row->samples ? words_count(card->arena, row->samples, "sample") : "");
		fprintf(card->out,
			kind == EXCERPT_SOURCE ? "<td>%" PRIu64 "</td>" : "<td>%" PRIx64 "</td>",
			row->position);
		html_element(card->out, "td", row->text);
		fputs("</tr>\n", card->out);
	}
	fputs("</table></div>\n", card->out);
}

static void write_callers(const struct card *card, const struct caller *callee, uint64_t ticks,
			  unsigned depth)
{
	if (!callee->caller_count || depth == CALLER_DEPTH)
		return;
	fputs("<ul class=\"callers\">", card->out);
	for (size_t i = 0; i < callee->caller_count; i++) {
		const struct caller *caller = &callee->callers[i];
		double share = (double)caller->ticks / MAX(ticks, 1);

		if (i && share < 0.01)
			break;
		fputs("<li>", card->out);
		html_text(card->out,
			  arena_printf(card->arena, "%s from ", words_share(card->arena, share)));
		html_element(card->out, "code", caller->symbol ? caller->symbol : "unknown");
		html_element(card->out, "small", caller->srcline ? caller->srcline : "");
		write_callers(card, caller, ticks, depth + 1);
		fputs("</li>\n", card->out);
	}
	fputs("</ul>", card->out);
}

static void write_code(const struct card *card, const struct line_use_row *use, bool open)
{
	const struct findings *findings = card->findings;
	struct excerpt source = findings->queries->source(findings->context, card->line,
							  use->position, card->arena);
	const struct caller *root =
		findings_callers(findings, card->line, use->position, card->arena);

	fprintf(card->out, "<details%s><summary>", open && source.row_count ? " open" : "");
	html_element(card->out, "code", words_short_name(card->arena, use->function, 80));
	html_element(card->out, "small", use->srcline ? use->srcline : "");
	if (use->library_function)
		html_element(card->out, "small",
			     arena_printf(card->arena, "via %s", use->library_function));
	fputs("</summary>\n", card->out);
	write_excerpt(card, source, EXCERPT_SOURCE);
	if (!source.row_count)
		write_excerpt(card,
			      findings->queries->assembly(findings->context, card->line,
							  use->position, card->arena),
			      EXCERPT_INSTRUCTIONS);
	if (root)
		write_callers(card, root, root->ticks, 0);
	fputs("</details>\n", card->out);
}

/* Threads that run one statement on their own bytes are several uses of the same code. */
static void write_all_code(const struct card *card)
{
	struct line_uses uses = line_uses_of(&card->detail, USES_WITH_CODE, card->arena);

	for (size_t i = 0; i < uses.count; i++) {
		size_t earlier = 0;

		while (uses.rows[earlier].access->ip != uses.rows[i].access->ip &&
		       !accesses_share_statement(uses.rows[earlier].access, uses.rows[i].access))
			earlier++;
		if (earlier == i)
			write_code(card, &uses.rows[i],
				   !i && findings_total(card->findings, card->line)->finding == 1);
	}
}

static void write_patch(FILE *out, struct shown_patch patch)
{
	if (!patch.diff) {
		write_remark(out, "note", "", patch.remarks);
		return;
	}
	SCOPED_FREE char *rows = xstrdup(patch.diff);

	fputs("<details open><summary>Patch</summary><pre class=\"patch\" tabindex=\"0\">", out);
	for (char *rest = rows, *row; (row = strsep(&rest, "\n")) && rest;) {
		const char *tag = *row == '+' ? "ins" : *row == '-' ? "del" : "span";

		row[strcspn(row, "\r")] = 0;
		fprintf(out, "<%s>", tag);
		/* A tab is the one control character that stays as it is. */
		for (char *part; (part = strsep(&row, "\t"));) {
			html_text(out, part);
			fputs(row ? "\t" : "", out);
		}
		fprintf(out, "</%s>\n", tag);
	}
	fputs("</pre>\n", out);
	html_element(out, "p class=\"note\"", patch.remarks);
	fputs("</details>\n", out);
}

void html_finding(FILE *out, const struct findings *findings, const struct patch_query *patches,
		  size_t position)
{
	const struct line_summary *finding = findings->list[position].total;
	size_t line = findings->list[position].lines[0];
	struct latency_summary latency = findings_latency(findings, line);
	SCOPED(arena) arena = { 0 };
	struct card card = { out, findings, line, .arena = &arena };

	findings->queries->detail(findings->context, line, &arena, &card.detail);
	struct byte_map map = byte_map_of(&card.detail, findings->line_size, &arena);

	fprintf(out, "<article id=\"finding-%zu\" class=\"%s\">\n", position + 1,
		finding->verdict ? verdict_name(finding->verdict) : "");
	write_headline(&card, finding);
	write_objects(&card);
	html_element(out, "p", verdict_words(finding->verdict)->meaning);
	write_remark(out, "note", "", words_which_line(&arena, findings, line));
	html_byte_map(out, &map);
	write_remark(out, "fix", "Fix:", card.detail.advice);
	if (verdict_has_false_sharing(finding->verdict))
		write_patch(out, patches->ask(patches->context, position, &arena));
	write_remark(out, "also", "When:", words_when(&arena, findings, finding));
	write_remark(out, "also", "Also:", card.detail.neighbour);
	write_uses(&card);
	write_all_code(&card);
	write_remark(out, "note",
		     "Latency:", latency.samples ? words_latency(&arena, latency) : NULL);
	write_remark(out, "note", "Evidence:", words_trust(&arena, findings, line, &card.detail));
	write_remark(out, "note", "Key:", findings->list[position].key);
	fputs("</article>\n", out);
}

static void write_top_finding(FILE *out, const struct findings *findings)
{
	const struct finding *top = findings->list;
	SCOPED(arena) arena = { 0 };
	struct card card = { out, findings, top->lines[0], .arena = &arena };

	findings->queries->detail(findings->context, card.line, &arena, &card.detail);
	write_headline(&card, top->total);
	write_objects(&card);
	html_element(out, "p", verdict_words(top->total->verdict)->meaning);
	write_remark(out, "fix", "Fix:", card.detail.advice);
	write_remark(out, "trust",
		     "Evidence:", words_trust(&arena, findings, card.line, &card.detail));
	fputs("<p class=\"note\">The share is of the samples, not the gain from the fix: <code>memprof c2c try</code> measures that.</p>\n",
	      out);
}

void html_conclusion(FILE *out, const struct findings *findings)
{
	fprintf(out, "<section id=\"conclusion\" class=\"%s\">\n",
		findings->finding_count ? verdict_name(findings->list->total->verdict) :
		findings->doubts	? "inconclusive" :
					  "clean");
	if (findings->finding_count)
		write_top_finding(out, findings);
	else if (!findings->doubts)
		html_element(out, "p", findings->why_empty);
	if (findings->doubts)
		write_remark(out, "trust",
			     findings->finding_count ? "There may be more." : "Inconclusive.",
			     findings->why_inconclusive);
	else
		write_remark(out, "trust", "Conclusive.",
			     "The run was long enough, on several CPUs, to show false sharing.");
	fputs("</section>\n", out);
}
