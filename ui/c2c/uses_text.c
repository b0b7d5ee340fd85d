// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/uses_text.h"

#include "ui/c2c/byte_map.h"
#include "ui/format/glyph.h"
#include "ui/format/phrases.h"
#include "util/base/scoped.h"

enum {
	LONG_NAME = 32,
	TERSE_NAME = 16,
};

static const char lead_in[] = "bytes ";

static unsigned with_gap(const struct uses_layout *layout, unsigned width)
{
	return width ? width + (layout->terse ? 2 : 3) : 0;
}

static unsigned first_column(const struct uses_layout *layout)
{
	return layout->indent + strlen(lead_in) +
	       with_gap(layout, layout->widths.start + layout->widths.end);
}

static unsigned start_digits(const struct line_use_row *use)
{
	return strspn(use->bytes, "0123456789");
}

static const char *shortened(const struct uses_layout *layout, const char *name,
			     struct arena *arena)
{
	if (layout->full_names)
		return name;
	return words_short_name(arena, name, layout->terse ? TERSE_NAME : LONG_NAME);
}

static const char *data_of(const struct uses_layout *layout, const struct line_use_row *use,
			   struct arena *arena)
{
	const char *name = use->access->data ? use->access->data : "";

	if (layout->terse && layout->common_start)
		name = path_after(name, layout->common_start);
	return shortened(layout, name, arena);
}

static const char *callee_of(const struct uses_layout *layout, const struct line_use_row *use,
			     struct arena *arena)
{
	if (!use->library_function)
		return "";
	return arena_printf(arena, "via %s", shortened(layout, use->library_function, arena));
}

/* Without a source line, the library's function is the best hint of which call it is. */
static const char *srcline_of(const struct uses_layout *layout, const struct line_use_row *use,
			      struct arena *arena)
{
	return use->srcline ? use->srcline : callee_of(layout, use, arena);
}

static const char *samples_of(const struct uses_layout *layout, const struct line_use_row *use,
			      struct arena *arena)
{
	return layout->with_samples ? words_count(arena, use->loads + use->stores, "sample") : "";
}

static void widen(unsigned *width, const char *text)
{
	*width = MAX(*width, text_width(text));
}

static void measure(struct uses_layout *layout, const struct line_use_row *use)
{
	struct use_widths *widths = &layout->widths;
	SCOPED(arena) arena = { 0 };

	widths->start = MAX(widths->start, start_digits(use));
	widen(&widths->end, use->bytes + start_digits(use));
	widen(&widths->data, data_of(layout, use, &arena));
	widen(&widths->who, use->who);
	widen(&widths->function, shortened(layout, use->function, &arena));
	widen(&widths->srcline, srcline_of(layout, use, &arena));
	widen(&widths->callee, use->srcline ? callee_of(layout, use, &arena) : "");
	widen(&widths->samples, samples_of(layout, use, &arena));
}

static bool fits_one_row(struct uses_layout *layout, const struct line_uses *uses, unsigned width)
{
	const struct use_widths *widths = &layout->widths;

	layout->widths = (struct use_widths){ 0 };
	for (size_t i = 0; i < uses->count; i++)
		measure(layout, &uses->rows[i]);
	return first_column(layout) + with_gap(layout, widths->data) +
		       with_gap(layout, widths->who) + widths->function +
		       with_gap(layout, widths->srcline) + with_gap(layout, widths->samples) <=
	       width;
}

static void narrow_two_rows(struct uses_layout *layout, unsigned width)
{
	struct use_widths *widths = &layout->widths;
	unsigned room = width - MIN(first_column(layout), width);
	unsigned rest = with_gap(layout, widths->who) + with_gap(layout, widths->samples);

	widths->data = MIN(widths->data, room - MIN(rest, room));
	widths->srcline = MIN(widths->srcline, room / 2);
	widths->function =
		MIN(widths->function, room - MIN(with_gap(layout, widths->srcline), room));
}

void uses_layout_fit(struct uses_layout *layout, const struct line_uses *uses, unsigned width)
{
	struct uses_layout terse = *layout;

	if (fits_one_row(layout, uses, width))
		return;
	terse.terse = true;
	if (!fits_one_row(&terse, uses, width))
		terse.with_samples = false;
	if (!layout->full_names && fits_one_row(&terse, uses, width)) {
		*layout = terse;
		return;
	}
	layout->two_rows = true;
	if (!layout->full_names)
		narrow_two_rows(layout, width);
}

void use_draw(struct sheet *sheet, const struct uses_layout *layout, const struct line_use_row *use)
{
	const struct use_widths *widths = &layout->widths;
	SCOPED(arena) arena = { 0 };
	size_t item = sheet->open.item;

	sheet_pad(sheet, layout->indent);
	sheet_printf(sheet, STYLE_PLAIN, "%s%*s%s", lead_in, widths->start - start_digits(use), "",
		     use->bytes);
	sheet_pad(sheet, first_column(layout));
	sheet_left(sheet, STYLE_DATA,
		   words_tail(&arena, data_of(layout, use, &arena), widths->data),
		   with_gap(layout, widths->data));
	sheet_left(sheet, use->writes ? STYLE_STRONG : STYLE_PLAIN, use->who,
		   with_gap(layout, widths->who));
	if (layout->two_rows) {
		sheet_right(sheet, STYLE_FAINT, samples_of(layout, use, &arena), widths->samples);
		sheet_end_row(sheet);
		sheet->open.item = item;
		sheet_pad(sheet, first_column(layout));
	}
	sheet_left(sheet, STYLE_PLAIN, shortened(layout, use->function, &arena), widths->function);
	sheet_pad(sheet, sheet->column + with_gap(layout, widths->srcline) - widths->srcline);
	sheet_left(sheet, STYLE_PLAIN,
		   words_tail(&arena, srcline_of(layout, use, &arena), widths->srcline),
		   widths->srcline);
	if (!layout->two_rows)
		sheet_right(sheet, STYLE_FAINT, samples_of(layout, use, &arena),
			    with_gap(layout, widths->samples));
	/* This column is the first to be left out. */
	if (use->srcline && use->library_function &&
	    (layout->full_names || with_gap(layout, widths->callee) <= sheet_room(sheet))) {
		sheet_pad(sheet, sheet->column + with_gap(layout, widths->callee) - widths->callee);
		sheet_add(sheet, STYLE_FAINT, callee_of(layout, use, &arena));
	}
	sheet_end_row(sheet);
}
