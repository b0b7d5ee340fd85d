// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/byte_map_html.h"

#include "ui/format/html.h"
#include "util/base/scoped.h"

static void begin_row(FILE *out, const char *kind, const char *label)
{
	fprintf(out, "<div class=\"%s\">", kind);
	html_element(out, "b", label);
}

/* Column 1 is the label's. */
static void write_span(FILE *out, const char *kind, uint32_t offset, uint32_t size,
		       const char *title, const char *text)
{
	fprintf(out, "<span class=\"%s\" style=\"grid-column:%u/span %u\" title=\"bytes %u-%u ",
		kind, offset + 2, size, offset, offset + size - 1);
	html_text(out, title);
	fputs("\">", out);
	html_text(out, text);
	fputs("</span>", out);
}

static void write_parts(FILE *out, const struct byte_map *map)
{
	if (!map->part_count)
		return;
	begin_row(out, "parts", "");
	for (size_t i = 0; i < map->part_count; i++) {
		const struct byte_map_part *part = &map->parts[i];

		if (part->name)
			write_span(out, part->used ? "used" : "idle", part->offset, part->size,
				   part->name, part->short_name);
	}
	fputs("</div>\n", out);
}

static bool starts_part(const struct byte_map *map, uint32_t offset)
{
	for (size_t i = 0; i < map->part_count; i++)
		if (map->parts[i].offset == offset)
			return true;
	return false;
}

static void write_thread(FILE *out, const struct byte_map *map, const struct byte_map_row *row)
{
	SCOPED(arena) arena = { 0 };

	begin_row(out, "thread", byte_map_row_label(row, &arena));
	for (uint32_t at = 0, end; at < map->size; at = end) {
		const char letter[] = { byte_use_letter(row->bytes[at]), 0 };
		bool written = row->bytes[at] & BYTE_WRITTEN;
		const char *word = *letter == '?' ? "size assumed" : written ? "writes" : "reads";

		for (end = at + 1; end < map->size && !starts_part(map, end) &&
				   byte_use_letter(row->bytes[end]) == *letter;)
			end++;
		if (*letter)
			write_span(out,
				   *letter == '?' ? "assumed" :
				   written	  ? "write" :
						    "read",
				   at, end - at, word,
				   end - at < strlen(word) * 2 / 3 ? letter : word);
	}
	fputs("</div>\n", out);
}

static void write_shared(FILE *out, const struct byte_map *map)
{
	if (!map->shared)
		return;
	begin_row(out, "same", "same bytes");
	for (uint32_t at = 0; at < map->size; at++)
		if (map->shared[at])
			write_span(out, "shared", at, 1, "are truly shared", "^");
	fputs("</div>\n", out);
}

void html_byte_map(FILE *out, const struct byte_map *map)
{
	fprintf(out, "<div class=\"map\" style=\"--bytes:%u\">\n", map->size);
	write_parts(out, map);
	for (size_t i = 0; i < map->row_count; i++)
		write_thread(out, map, &map->rows[i]);
	write_shared(out, map);
	begin_row(out, "offsets", "byte");
	for (uint32_t at = 0; at < map->size; at += 8)
		fprintf(out, "<span style=\"grid-column:span 8\">%u</span>", at);
	fputs("</div></div>\n", out);
	if (map->threads_left_out)
		fprintf(out, "<p class=\"note\">And %zu more threads.</p>\n",
			map->threads_left_out);
}
