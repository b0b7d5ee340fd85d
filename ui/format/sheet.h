// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rows of styled text: what is drawn once, and then printed or shown in the browser. All text
 * that goes in is raw and gets escaped. Start with `{ .width = columns }`.
 */
#pragma once

#include <stdint.h>

#include "ui/format/style.h"
#include "util/base/array.h"
#include "util/base/buffer.h"

struct sheet_row {
	size_t start; /* in sheet.text */
	size_t item; /* 1 + the number of what the row offers to choose, or 0 */
	unsigned width;
	unsigned label_width; /* if not 0, the cursor marks only this much of the row */
};

struct sheet {
	unsigned width; /* that drawing should keep to */
	unsigned column; /* of the open row */
	struct buffer text; /* a string for each row, in which a control byte sets the style */
	ARRAY(struct sheet_row) rows; /* the ended ones */
	struct sheet_row open;
};

void sheet_add(struct sheet *sheet, enum style style, const char *text);
void sheet_printf(struct sheet *sheet, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void sheet_repeat(struct sheet *sheet, enum style style, const char *text, unsigned count);
/* Adds spaces up to @column. */
void sheet_pad(struct sheet *sheet, unsigned column);
/* The columns left in the open row. */
unsigned sheet_room(const struct sheet *sheet);

/* At most @width columns of @text; what is cut ends in "..". */
void sheet_clip(struct sheet *sheet, enum style style, const char *text, unsigned width);
/* Exactly @width columns. */
void sheet_left(struct sheet *sheet, enum style style, const char *text, unsigned width);
void sheet_right(struct sheet *sheet, enum style style, const char *text, unsigned width);
/* Exactly @width columns, @share of them filled. */
void sheet_bar(struct sheet *sheet, enum style style, double share, unsigned width);

/* Fills rows with words, each row indented as far as the first word, and ends the last. */
void sheet_wrap(struct sheet *sheet, enum style style, const char *text);
/* The same from column @indent of a new row. */
void sheet_paragraph(struct sheet *sheet, unsigned indent, enum style style, const char *text);

/* Lets the browser's cursor rest on the open row. */
void sheet_offer(struct sheet *sheet, size_t item);
void sheet_end_row(struct sheet *sheet);

static inline const char *sheet_row_text(const struct sheet *sheet, size_t row)
{
	return (const char *)sheet->text.bytes + sheet->rows.items[row].start;
}

static inline bool sheet_is_style(char byte)
{
	return byte >= STYLE_PLAIN && byte < STYLE_END;
}

/* Forgets the rows and keeps the memory. */
void sheet_clear(struct sheet *sheet);
void sheet_fini(struct sheet *sheet);
