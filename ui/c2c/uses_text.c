// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/uses_text.h"

#include <inttypes.h>

#include "ui/c2c/words.h"
#include "ui/text/glyph.h"
#include "util/base/scoped.h"

enum {
	GAP = 3,
	LONG_NAME = 32,
};

static const char lead_in[] = "bytes ";

static unsigned with_gap(unsigned width)
{
	return width ? width + GAP : 0;
}

static unsigned first_column(const struct uses_layout *layout)
{
	return layout->indent + strlen(lead_in) + layout->start + layout->end + GAP;
}

static const char *function_of(const struct uses_layout *layout, const struct line_use_row *use,
			       struct arena *arena)
{
	if (layout->full_names)
		return use->function;
	return words_short_name(arena, use->function, LONG_NAME);
}

static const char *samples_of(const struct line_use_row *use, struct arena *arena)
{
	return words_count(arena, use->loads + use->stores, "sample");
}

static void widen(unsigned *width, const char *text)
{
	*width = MAX(*width, text ? text_width(text) : 0);
}

static void measure(struct uses_layout *layout, const struct line_use_row *use, bool samples)
{
	SCOPED(arena) arena = { 0 };
	unsigned digits = strspn(use->bytes, "0123456789");

	layout->start = MAX(layout->start, digits);
	widen(&layout->end, use->bytes + digits);
	widen(&layout->data, use->access->data);
	widen(&layout->who, use->who);
	widen(&layout->function, function_of(layout, use, &arena));
	widen(&layout->srcline, use->access->srcline);
	widen(&layout->samples, samples ? samples_of(use, &arena) : NULL);
}

void uses_layout_fit(struct uses_layout *layout, const struct line_uses *uses, unsigned width,
		     bool samples)
{
	for (size_t i = 0; i < uses->count; i++)
		measure(layout, &uses->rows[i], samples);
	unsigned room = width - MIN(first_column(layout), width);
	unsigned rest = with_gap(layout->who) + with_gap(layout->samples);

	layout->two_rows = with_gap(layout->data) + rest + with_gap(layout->function) +
				   with_gap(layout->srcline) >
			   room + GAP;
	if (!layout->two_rows || layout->full_names)
		return;
	layout->data = MIN(layout->data, room - MIN(rest, room));
	layout->srcline = MIN(layout->srcline, room / 2);
	layout->function = MIN(layout->function, room - MIN(with_gap(layout->srcline), room));
}

static void draw_field(struct sheet *sheet, enum style style, const char *text, unsigned width)
{
	unsigned end = sheet->column + with_gap(width);

	sheet_clip(sheet, style, text ? text : "", width);
	sheet_pad(sheet, end);
}

/* The end of a member's path tells it from its neighbours, so a cut takes the start. */
static const char *tail_of(const char *name, unsigned width, struct arena *arena)
{
	if (!name || text_width(name) <= width)
		return name;
	while (*name && text_width(name) + 2 > width)
		name += glyph_at(name).size;
	return arena_printf(arena, "..%s", name);
}

static void draw_samples(struct sheet *sheet, const struct uses_layout *layout,
			 const struct line_use_row *use, struct arena *arena)
{
	sheet_right(sheet, STYLE_FAINT, samples_of(use, arena), layout->samples);
}

void use_draw(struct sheet *sheet, const struct uses_layout *layout, const struct line_use_row *use)
{
	SCOPED(arena) arena = { 0 };

	sheet_pad(sheet, layout->indent);
	sheet_add(sheet, STYLE_PLAIN, lead_in);
	sheet_pad(sheet, sheet->column + layout->start - strspn(use->bytes, "0123456789"));
	sheet_add(sheet, STYLE_PLAIN, use->bytes);
	sheet_pad(sheet, first_column(layout));
	draw_field(sheet, STYLE_DATA, tail_of(use->access->data, layout->data, &arena),
		   layout->data);
	draw_field(sheet, use->writes ? STYLE_STRONG : STYLE_PLAIN, use->who, layout->who);
	if (layout->two_rows) {
		size_t item = sheet->open.item;

		draw_samples(sheet, layout, use, &arena);
		sheet_end_row(sheet);
		sheet->open.item = item;
		sheet_pad(sheet, first_column(layout));
	}
	draw_field(sheet, STYLE_PLAIN, function_of(layout, use, &arena), layout->function);
	draw_field(sheet, STYLE_PLAIN, tail_of(use->access->srcline, layout->srcline, &arena),
		   layout->srcline);
	if (!layout->two_rows)
		draw_samples(sheet, layout, use, &arena);
	sheet_end_row(sheet);
}
