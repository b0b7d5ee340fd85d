// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/byte_map_text.h"

#include "ui/format/glyph.h"
#include "ui/format/phrases.h"
#include "util/base/scoped.h"

enum {
	NARROWEST_LABEL = 11,
	WIDEST_LABEL = 24,
	SHORTEST_NAME = 6,
	NAME_ROWS = 3,
};

/* A run of bytes that fits across the sheet. */
struct band {
	struct sheet *sheet;
	const struct byte_map *map;
	unsigned indent, left; /* the columns of the labels and of the first byte */
	unsigned scale; /* columns for each byte */
	uint32_t first, end;
};

struct name_place {
	const struct byte_map_part *part;
	unsigned row, column, width;
};

struct name_places {
	ARRAY(struct name_place) list;
	unsigned rows;
};

static unsigned column_of(const struct band *band, uint32_t offset)
{
	return band->left + (MAX(offset, band->first) - band->first) * band->scale;
}

static void draw_label(const struct band *band, enum style style, const char *text)
{
	sheet_pad(band->sheet, band->indent);
	sheet_left(band->sheet, style, text, band->left - band->indent - 1);
	sheet_pad(band->sheet, band->left);
}

static bool collides(const struct name_places *places, const struct name_place *new)
{
	ARRAY_FOR_EACH(old, &places->list)
		if (old->row == new->row && old->column <= new->column + new->width &&new->column <=
						    old->column + old->width)
			return true;
	return false;
}

/* A name that would run into another moves up a row. Unused members get no row of their own. */
static void place_name(const struct band *band, struct name_places *places,
		       const struct byte_map_part *part)
{
	unsigned column = column_of(band, part->offset), right = band->sheet->width;
	unsigned room =
		MIN(MAX(right - MIN(column, right), SHORTEST_NAME), WIDEST_LABEL * band->scale);
	unsigned width = MIN(text_width(part->short_name), room);
	unsigned start = MIN(column, right - MIN(width, right));
	struct name_place place = { part, 0, start, width };

	/* A long member has room for its name one column further on. */
	if (collides(places, &place) && width < column_of(band, part->offset + part->size) - column)
		place.column++;
	for (; place.row < (part->used ? NAME_ROWS : MAX(places->rows, 1)); place.row++) {
		place.column = place.row ? start : place.column;
		if (collides(places, &place))
			continue;
		ARRAY_PUSH(&places->list, place);
		places->rows = MAX(places->rows, place.row + 1);
		return;
	}
}

static int by_column(const void *left, const void *right)
{
	const struct name_place *a = left, *b = right;

	return COMPARE(a->column, b->column);
}

static void draw_name_row(const struct band *band, const struct name_places *places, unsigned row)
{
	SCOPED(arena) arena = { 0 };

	ARRAY_FOR_EACH(place, &places->list) {
		enum style style = place->part->used ? STYLE_DATA : STYLE_FAINT;
		struct name_place stem = { NULL, row, column_of(band, place->part->offset), 1 };

		if (place->row == row) {
			sheet_pad(band->sheet, place->column);
			sheet_add(band->sheet, style,
				  words_tail(&arena, place->part->short_name, place->width));
		} else if (place->row > row && stem.column >= band->sheet->column &&
			   !collides(places, &stem)) {
			sheet_pad(band->sheet, stem.column);
			sheet_add(band->sheet, style, "│");
		}
	}
	sheet_end_row(band->sheet);
}

static bool in_band(const struct band *band, const struct byte_map_part *part)
{
	return part->offset < band->end && part->offset + part->size > band->first;
}

static void draw_names(const struct band *band)
{
	SCOPED_ARRAY struct name_places places = { 0 };

	for (int used = 1; used >= 0; used--)
		for (size_t i = 0; i < band->map->part_count; i++) {
			const struct byte_map_part *part = &band->map->parts[i];

			if (part->name && part->used == used && in_band(band, part))
				place_name(band, &places, part);
		}
	ARRAY_SORT(&places.list, by_column);
	for (unsigned row = places.rows; row--;)
		draw_name_row(band, &places, row);
}

static void draw_boundaries(const struct band *band)
{
	if (!band->map->part_count)
		return;
	draw_label(band, STYLE_FAINT, "thread");
	for (size_t i = 0; i < band->map->part_count; i++) {
		const struct byte_map_part *part = &band->map->parts[i];
		enum style style = part->used ? STYLE_DATA : STYLE_FAINT;
		unsigned end = column_of(band, MIN(part->offset + part->size, band->end));

		if (!part->name || !in_band(band, part))
			continue;
		sheet_pad(band->sheet, column_of(band, part->offset));
		sheet_add(band->sheet, style, "├");
		sheet_repeat(band->sheet, style, "─", end - band->sheet->column);
	}
	sheet_end_row(band->sheet);
}

static void draw_thread(const struct band *band, const struct byte_map_row *row)
{
	SCOPED(arena) arena = { 0 };

	draw_label(band, STYLE_PLAIN, byte_map_row_label(row, &arena));
	for (uint32_t at = band->first; at < band->end; at++) {
		const char letter[] = { byte_use_letter(row->bytes[at]), 0 };

		if (*letter) {
			sheet_repeat(band->sheet,
				     row->bytes[at] & BYTE_WRITTEN ? STYLE_WRITE : STYLE_READ,
				     letter, band->scale);
		} else {
			sheet_add(band->sheet, STYLE_FAINT, "·");
			sheet_pad(band->sheet, column_of(band, at + 1));
		}
	}
	sheet_end_row(band->sheet);
}

static void draw_shared(const struct band *band)
{
	if (!band->map->shared)
		return;
	draw_label(band, STYLE_SHARED, "same bytes");
	for (uint32_t at = band->first; at < band->end; at++)
		sheet_repeat(band->sheet, STYLE_SHARED, band->map->shared[at] ? "^" : " ",
			     band->scale);
	sheet_end_row(band->sheet);
}

static void draw_offsets(const struct band *band)
{
	draw_label(band, STYLE_FAINT, "byte");
	for (uint32_t at = band->first; at < band->end; at += 8) {
		sheet_pad(band->sheet, column_of(band, at));
		sheet_printf(band->sheet, STYLE_FAINT, "%u", at);
	}
	sheet_end_row(band->sheet);
}

static void draw_legend(const struct band *band)
{
	sheet_pad(band->sheet, band->left);
	sheet_add(band->sheet, STYLE_WRITE, "W");
	sheet_add(band->sheet, STYLE_FAINT, " written   ");
	sheet_add(band->sheet, STYLE_READ, "r");
	sheet_add(band->sheet, STYLE_FAINT, " only read   · not seen");
	if (band->map->has_assumptions)
		sheet_add(band->sheet, STYLE_FAINT, "   ? size assumed");
	if (band->map->threads_left_out)
		sheet_printf(band->sheet, STYLE_FAINT, "   +%zu threads",
			     band->map->threads_left_out);
	sheet_end_row(band->sheet);
}

static unsigned label_width(const struct byte_map *map)
{
	SCOPED(arena) arena = { 0 };
	unsigned width = NARROWEST_LABEL;

	for (size_t i = 0; i < map->row_count; i++)
		width = MAX(width, text_width(byte_map_row_label(&map->rows[i], &arena)) + 2);
	return MIN(width, WIDEST_LABEL);
}

void byte_map_draw(struct sheet *sheet, unsigned indent, const struct byte_map *map)
{
	unsigned room = sheet->width - MIN(indent + NARROWEST_LABEL, sheet->width);
	uint32_t bytes = map->size;

	while (bytes > 8 && bytes > room)
		bytes /= 2;
	struct band band = { sheet, map, indent, .scale = 2 * bytes + 8 <= room ? 2 : 1 };
	unsigned spare = room - MIN(bytes * band.scale, room);

	band.left = indent + MIN(NARROWEST_LABEL + spare, label_width(map));
	for (; band.first < map->size; band.first = band.end) {
		band.end = MIN(band.first + bytes, map->size);
		draw_names(&band);
		draw_boundaries(&band);
		for (size_t i = 0; i < map->row_count; i++)
			draw_thread(&band, &map->rows[i]);
		draw_shared(&band);
		draw_offsets(&band);
	}
	draw_legend(&band);
}
