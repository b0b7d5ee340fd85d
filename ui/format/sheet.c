// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/sheet.h"

#include <math.h>

#include "ui/format/escape.h"
#include "ui/format/glyph.h"
#include "util/base/scoped.h"

/* The bytes of escaped @text that fit in @width columns. */
static size_t fitting_size(const char *text, unsigned width)
{
	size_t size = 0;

	while (text[size]) {
		struct glyph glyph = glyph_at(text + size);

		if (glyph.width > width)
			break;
		width -= glyph.width;
		size += glyph.size;
	}
	return size;
}

static void add_part(struct sheet *sheet, enum style style, const char *text, size_t size)
{
	SCOPED_FREE char *part = xstrndup(text, size);

	sheet_add(sheet, style, part);
}

void sheet_add(struct sheet *sheet, enum style style, const char *text)
{
	buffer_add_u8(&sheet->text, style);
	escape_terminal(&sheet->text, text);
	sheet->column += text_width(text);
}

void sheet_printf(struct sheet *sheet, enum style style, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	SCOPED_FREE char *text = xvasprintf(format, args);
	va_end(args);
	sheet_add(sheet, style, text);
}

void sheet_repeat(struct sheet *sheet, enum style style, const char *text, unsigned count)
{
	while (count--)
		sheet_add(sheet, style, text);
}

void sheet_pad(struct sheet *sheet, unsigned column)
{
	if (column <= sheet->column)
		return;
	buffer_add_u8(&sheet->text, STYLE_PLAIN);
	memset(buffer_extend(&sheet->text, column - sheet->column), ' ', column - sheet->column);
	sheet->column = column;
}

unsigned sheet_room(const struct sheet *sheet)
{
	return sheet->width - MIN(sheet->column, sheet->width);
}

void sheet_clip(struct sheet *sheet, enum style style, const char *text, unsigned width)
{
	SCOPED(buffer) escaped = { 0 };
	unsigned dots = width > 3 ? 2 : 0;

	if (text_width(text) <= width) {
		sheet_add(sheet, style, text);
		return;
	}
	escape_terminal(&escaped, text);
	text = buffer_text(&escaped);
	add_part(sheet, style, text, fitting_size(text, width - dots));
	sheet_repeat(sheet, style, ".", dots);
}

void sheet_left(struct sheet *sheet, enum style style, const char *text, unsigned width)
{
	unsigned end = sheet->column + width;

	sheet_clip(sheet, style, text, width);
	sheet_pad(sheet, end);
}

void sheet_right(struct sheet *sheet, enum style style, const char *text, unsigned width)
{
	unsigned used = MIN(text_width(text), width);

	sheet_pad(sheet, sheet->column + width - used);
	sheet_left(sheet, style, text, used);
}

void sheet_bar(struct sheet *sheet, enum style style, double share, unsigned width)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	unsigned end = sheet->column + width;
	unsigned filled = share > 0 ? ceil(MIN(share, 1) * width * 8) : 0;

	sheet_repeat(sheet, style, "█", filled / 8);
	sheet_add(sheet, style, eighths[filled % 8]);
	sheet_pad(sheet, end);
}

/* Where to break @text for a row of @width columns: at a space if there is one. */
static size_t break_at(const char *text, unsigned width)
{
	size_t most = fitting_size(text, width);
	const char *space = text[most] ? memrchr(text, ' ', most + 1) : NULL;

	return space && space > text ? (size_t)(space - text) : most;
}

void sheet_wrap(struct sheet *sheet, enum style style, const char *text)
{
	SCOPED(buffer) escaped = { 0 };
	unsigned indent = sheet->column, width = MAX(sheet_room(sheet), 10);

	escape_terminal(&escaped, text);
	text = buffer_text(&escaped);
	do {
		size_t size = break_at(text, width);

		sheet_pad(sheet, indent);
		add_part(sheet, style, text, size);
		sheet_end_row(sheet);
		text += size + strspn(text + size, " ");
	} while (*text);
}

void sheet_paragraph(struct sheet *sheet, unsigned indent, enum style style, const char *text)
{
	sheet_pad(sheet, indent);
	sheet_wrap(sheet, style, text);
}

void sheet_offer(struct sheet *sheet, size_t item)
{
	sheet->open.item = item + 1;
}

void sheet_end_row(struct sheet *sheet)
{
	struct buffer *text = &sheet->text;

	while (text->size > sheet->open.start &&
	       (text->bytes[text->size - 1] == ' ' || sheet_is_style(text->bytes[text->size - 1])))
		sheet->column -= text->bytes[--text->size] == ' ';
	sheet->open.width = sheet->column;
	buffer_add_u8(text, 0);
	ARRAY_PUSH(&sheet->rows, sheet->open);
	sheet->open = (struct sheet_row){ .start = text->size };
	sheet->column = 0;
}

void sheet_clear(struct sheet *sheet)
{
	sheet->text.size = sheet->rows.count = sheet->column = 0;
	sheet->open = (struct sheet_row){ 0 };
}

void sheet_fini(struct sheet *sheet)
{
	buffer_fini(&sheet->text);
	ARRAY_FREE(&sheet->rows);
}
