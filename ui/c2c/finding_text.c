// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/finding_text.h"

#include "ui/c2c/byte_map_text.h"
#include "ui/c2c/objects.h"
#include "ui/c2c/queries.h"
#include "ui/c2c/uses_text.h"
#include "ui/c2c/words.h"
#include "ui/format/callers_text.h"
#include "ui/format/glyph.h"
#include "util/base/scoped.h"

enum {
	MAX_USES = 16,
	WIDEST_PROSE = 120,
};

struct drawing {
	struct sheet *sheet;
	const struct findings *findings;
	size_t line;
	struct finding_extras extras;
	unsigned indent;
	struct line_detail detail;
	struct arena *arena;
	const char *common_start; /* of the names in the picture */
};

/* Goes on in the open row if there is room, else in the next. */
static void add_phrase(const struct drawing *drawing, enum style style, const char *text)
{
	struct sheet *sheet = drawing->sheet;

	if (*text && text_width(text) + 3 > sheet_room(sheet)) {
		sheet_end_row(sheet);
		sheet_pad(sheet, drawing->indent);
	} else {
		sheet_pad(sheet, sheet->column + 3);
	}
	sheet_clip(sheet, style, text, sheet_room(sheet));
}

static void draw_remark(const struct drawing *drawing, enum style style, const char *label,
			const char *text)
{
	struct sheet *sheet = drawing->sheet;
	unsigned width = sheet->width;

	if (!text)
		return;
	sheet_pad(sheet, drawing->indent);
	sheet_add(sheet, style, label);
	sheet->width = MIN(width, WIDEST_PROSE);
	sheet_wrap(sheet, STYLE_PLAIN, text);
	sheet->width = width;
}

static void draw_headline(const struct drawing *drawing)
{
	const struct line_summary *line = findings_total(drawing->findings, drawing->line);
	const struct verdict_words *verdict = verdict_words(line->verdict);
	struct arena *arena = drawing->arena;

	if (line->finding)
		sheet_printf(drawing->sheet, STYLE_STRONG, "%zu. ", line->finding);
	sheet_add(drawing->sheet, verdict->style, verdict->label);
	add_phrase(drawing, STYLE_STRONG,
		   arena_printf(arena, "%s of samples", words_share(arena, summary_share(line))));
	add_phrase(drawing, STYLE_PLAIN, words_parties(arena, line));
	add_phrase(drawing, STYLE_PLAIN, words_evidence(line->evidence));
	sheet_end_row(drawing->sheet);
}

static void draw_object(const struct drawing *drawing, const struct object_words *words)
{
	struct sheet *sheet = drawing->sheet;

	sheet_pad(sheet, drawing->indent);
	sheet_clip(sheet, STYLE_DATA,
		   words_short_name(drawing->arena, words->what, sheet_room(sheet)),
		   sheet_room(sheet));
	add_phrase(drawing, STYLE_PLAIN, words->origin);
	sheet_end_row(sheet);
	for (size_t i = 0; drawing->extras.callers && i < words->object->alloc_caller_count; i++)
		draw_remark(drawing, STYLE_FAINT, "  <- ", words->object->alloc_callers[i]);
}

static void draw_objects(const struct drawing *drawing)
{
	struct described_objects objects = objects_describe(&drawing->detail, drawing->arena);

	for (size_t i = 0; i < objects.count; i++)
		draw_object(drawing, &objects.items[i]);
}

static void draw_picture(struct drawing *drawing)
{
	struct byte_map map =
		byte_map_of(&drawing->detail, drawing->findings->line_size, drawing->arena);

	drawing->common_start = map.common_start;
	byte_map_draw(drawing->sheet, drawing->indent, &map);
	sheet_end_row(drawing->sheet);
}

static void draw_callers(const struct drawing *drawing, const struct line_use_row *use)
{
	const struct caller *root =
		findings_callers(drawing->findings, drawing->line, use->position, drawing->arena);

	if (root)
		callers_draw(drawing->sheet, drawing->indent + 6, root, NULL);
}

static void draw_uses(const struct drawing *drawing)
{
	struct finding_extras extras = drawing->extras;
	struct line_uses uses = line_uses_of(&drawing->detail, extras.picture ? SIZE_MAX : MAX_USES,
					     drawing->arena);
	struct uses_layout layout = { drawing->indent, extras.full_names, extras.picture,
				      drawing->common_start };

	uses_layout_fit(&layout, &uses, drawing->sheet->width);
	for (size_t i = 0; i < uses.count; i++) {
		if (extras.interactive)
			sheet_offer(drawing->sheet, uses.rows[i].position);
		use_draw(drawing->sheet, &layout, &uses.rows[i]);
		if (extras.callers)
			draw_callers(drawing, &uses.rows[i]);
	}
	if (uses.left_out)
		sheet_paragraph(
			drawing->sheet, drawing->indent, STYLE_FAINT,
			arena_printf(drawing->arena,
				     "and %zu more with fewer samples: --view accesses shows all",
				     uses.left_out));
	if (uses.count)
		sheet_end_row(drawing->sheet);
}

static void draw_latency(const struct drawing *drawing)
{
	struct latency_summary latency = findings_latency(drawing->findings, drawing->line);

	if (latency.samples)
		draw_remark(drawing, STYLE_STRONG,
			    "Latency: ", words_latency(drawing->arena, latency));
}

static void draw_ids(const struct drawing *drawing, const char *label, struct id_list ids)
{
	draw_remark(drawing, STYLE_STRONG, label,
		    ids.count ? words_ids(drawing->arena, ids) : "not recorded");
}

static void draw_fix(const struct drawing *drawing)
{
	draw_remark(drawing, STYLE_GOOD, "Fix: ", drawing->detail.advice);
}

static void draw_conclusion(const struct drawing *drawing)
{
	const struct line_detail *detail = &drawing->detail;

	if (!drawing->extras.interactive)
		draw_fix(drawing);
	draw_remark(drawing, STYLE_STRONG, "When: ",
		    words_when(drawing->arena, drawing->findings,
			       findings_total(drawing->findings, drawing->line)));
	draw_remark(drawing, STYLE_STRONG, "Also: ", detail->neighbour);
	if (drawing->extras.latency)
		draw_latency(drawing);
	draw_remark(drawing, STYLE_STRONG, "Evidence: ",
		    words_trust(drawing->arena, drawing->findings, drawing->line, detail));
}

void finding_draw(struct sheet *sheet, const struct findings *findings, size_t line,
		  struct finding_extras extras)
{
	SCOPED(arena) arena = { 0 };
	struct drawing drawing = {
		sheet, findings, line, extras, extras.interactive ? 0 : 3, .arena = &arena
	};

	findings->queries->detail(findings->context, line, &arena, &drawing.detail);
	draw_headline(&drawing);
	draw_objects(&drawing);
	if (extras.interactive)
		draw_remark(&drawing, STYLE_PLAIN, "",
			    verdict_words(findings_total(findings, line)->verdict)->meaning);
	draw_remark(&drawing, STYLE_PLAIN, "", words_which_line(&arena, findings, line));
	if (extras.places) {
		draw_ids(&drawing, "CPUs: ", drawing.detail.cpus);
		draw_ids(&drawing, "Nodes: ", drawing.detail.nodes);
	}
	sheet_end_row(sheet);
	if (extras.picture)
		draw_picture(&drawing);
	/* On a screen, the fix must not hide below a long list. */
	if (extras.interactive && drawing.detail.advice) {
		draw_fix(&drawing);
		sheet_end_row(sheet);
	}
	draw_uses(&drawing);
	draw_conclusion(&drawing);
}
