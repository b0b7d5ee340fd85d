// SPDX-License-Identifier: GPL-2.0-only
#include "ui/layout/layout_report.h"

#include <inttypes.h>

#include "ui/format/csv.h"
#include "ui/format/phrases.h"
#include "ui/format/profile_json.h"
#include "ui/format/table_json.h"
#include "util/base/scoped.h"

static const struct column columns[] = {
	{ .title = "Offset" },
	{ .title = "Size" },
	{ .title = "Member", .left_aligned = true },
	{ .title = "Type", .left_aligned = true },
	{ .title = "Loads" },
	{ .title = "Stores" },
	{ .title = "Threads" },
	{ .title = "Writers" },
	{ .title = "Hot" },
};

/* The unused bytes between member @position and the next, or the type's end. */
static uint64_t hole_after(const struct type_layout *type, size_t position, uint64_t *used_end)
{
	const struct layout_member *member = &type->members[position];
	uint64_t next = position + 1 < type->member_count ? member[1].offset : type->size;

	*used_end = MAX(*used_end, member->offset + member->size);
	return next - MIN(next, *used_end);
}

static void add_remark_row(struct document *document, uint64_t offset, struct cell size,
			   const char *text)
{
	struct cell cells[COUNT_OF(columns)] = { cell_count(offset), size, cell_text(text) };

	for (size_t i = 3; i < COUNT_OF(cells); i++)
		cells[i] = cell_text("");
	document_row(document, cells);
}

static struct cell count_or_blank(uint64_t count)
{
	return count ? cell_count(count) : cell_text("");
}

static void add_members(struct document *document, const struct type_layout *type,
			uint32_t line_size)
{
	struct arena *arena = &document->arena;
	uint64_t used_end = 0, line = 0;

	document_table(document, columns, COUNT_OF(columns));
	for (size_t i = 0; i < type->member_count; i++) {
		const struct layout_member *member = &type->members[i];
		uint64_t hole = hole_after(type, i, &used_end);

		if (member->offset / line_size > line) {
			line = member->offset / line_size;
			add_remark_row(document, line * line_size, cell_text(""),
				       arena_printf(arena, "── line %" PRIu64 " ──", line));
		}
		document_row(document,
			     (struct cell[]){
				     cell_count(member->offset), cell_count(member->size),
				     cell_text(member->bit_size ?
						       arena_printf(arena, "%s:%u", member->name,
								    member->bit_size) :
						       member->name),
				     cell_text(member->type), count_or_blank(member->loads),
				     count_or_blank(member->stores),
				     count_or_blank(member->threads),
				     count_or_blank(member->writers),
				     cell_text(member->hot ? "*" : "") });
		if (hole)
			add_remark_row(document, used_end, cell_count(hole),
				       i + 1 < type->member_count ? "(hole)" : "(padding)");
	}
}

static void add_order(struct document *document, const struct type_layout *type, uint32_t line_size)
{
	SCOPED(buffer) text = { 0 };
	bool aligns = false;

	for (const struct proposed_member *next = type->order;
	     next < type->order + type->member_count; next++) {
		buffer_printf(&text, "%s%s", text.size ? ", " : "",
			      type->members[next->member].name);
		if (next->starts_line)
			buffer_printf(&text, " (aligned to %u)", line_size);
		aligns |= next->starts_line;
	}
	if (type->new_size == type->size)
		buffer_add_text(&text, ". The size stays the same.");
	else
		buffer_printf(&text, ". The size goes from %" PRIu64 " to %" PRIu64 " bytes.",
			      type->size, type->new_size);
	if (aligns)
		buffer_add_text(
			&text,
			" On the heap it then needs an aligned allocation: malloc() is not enough.");
	document_paragraph(document, "Order: ", arena_strdup(&document->arena, buffer_text(&text)));
}

static void add_verdict(struct document *document, const struct type_layout *type,
			uint32_t line_size)
{
	struct arena *arena = &document->arena;
	const char *taken = arena_printf(arena, "The hot members take %s",
					 words_count(arena, type->hot_lines, "line"));

	if (!type->hot_lines)
		document_paragraph(document, NULL, "No sample fell on this type.");
	else if (!type->order)
		document_paragraph(document, NULL,
				   arena_printf(arena, "%s, which is as few as they need.", taken));
	else
		document_paragraph(
			document, NULL,
			arena_printf(arena, "%s, and need %" PRIu64 "%s.", taken,
				     type->hot_lines_needed,
				     type->mixes_writers ?
					     ": now one CPU writes beside what another uses" :
					     ""));
	if (type->order)
		add_order(document, type, line_size);
	if (type->caveat && type->hot_lines)
		document_paragraph(document, NULL, type->caveat);
}

void layout_report_compose(struct document *document, const struct layout_view *view, size_t top)
{
	struct arena *arena = &document->arena;

	if (!view->type_count) {
		document_heading(document, STYLE_STRONG,
				 "Too few samples fell on any struct or class of a known type.",
				 NULL);
		document_paragraph(
			document, NULL,
			"Types need a build with -g. Recording with --heap finds more of those on the heap.");
	}
	for (size_t i = 0; i < MIN(view->type_count, top); i++) {
		const struct type_layout *type = &view->types[i];

		document_heading(document, STYLE_DATA, type->name,
				 arena_printf(arena, "%s, %s of samples%s%s",
					      words_count(arena, type->size, "byte"),
					      words_share(arena, type->share),
					      type->declared_at ? ", " : "",
					      type->declared_at ? type->declared_at : ""));
		add_members(document, type, view->line_size);
		add_verdict(document, type, view->line_size);
	}
	if (view->type_count > top)
		document_heading(
			document, STYLE_PLAIN,
			arena_printf(arena, "Not shown: %s.",
				     words_count(arena, view->type_count - top, "more type")),
			"--top all lists them.");
}

static void write_members(struct json *json, const struct type_layout *type)
{
	uint64_t used_end = 0;

	json_begin_array(json, "members");
	for (size_t i = 0; i < type->member_count; i++) {
		const struct layout_member *member = &type->members[i];

		json_break(json);
		json_begin_object(json, NULL);
		json_string(json, "name", member->name);
		json_string(json, "type", member->type);
		json_u64(json, "offset", member->offset);
		json_u64(json, "size", member->size);
		json_cell(json, "bit_size",
			  member->bit_size ? cell_count(member->bit_size) : cell_text(NULL));
		json_u64(json, "hole_after", hole_after(type, i, &used_end));
		json_u64(json, "loads", member->loads);
		json_u64(json, "stores", member->stores);
		json_u64(json, "threads", member->threads);
		json_u64(json, "writers", member->writers);
		json_bool(json, "hot", member->hot);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_order(struct json *json, const struct type_layout *type)
{
	json_cell(json, "new_size", type->order ? cell_count(type->new_size) : cell_text(NULL));
	if (!type->order) {
		json_null(json, "order");
		return;
	}
	json_begin_array(json, "order");
	for (size_t i = 0; i < type->member_count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", type->members[type->order[i].member].name);
		json_u64(json, "offset", type->order[i].offset);
		json_bool(json, "starts_line", type->order[i].starts_line);
		json_end_object(json);
	}
	json_end_array(json);
}

void layout_report_write_json(FILE *out, const struct layout_view *view, size_t top)
{
	struct json json = { out };

	json_begin_report(&json, view->origin.file, view->origin.host, view->origin.source);
	json_u64(&json, "line_size", view->line_size);
	json_begin_array(&json, "types");
	for (size_t i = 0; i < MIN(view->type_count, top); i++) {
		const struct type_layout *type = &view->types[i];

		json_break(&json);
		json_begin_object(&json, NULL);
		json_string(&json, "name", type->name);
		json_string(&json, "declared_at", type->declared_at);
		json_u64(&json, "size", type->size);
		json_double(&json, "share", type->share);
		json_u64(&json, "hot_lines", type->hot_lines);
		json_u64(&json, "hot_lines_needed", type->hot_lines_needed);
		json_bool(&json, "mixes_writers", type->mixes_writers);
		write_order(&json, type);
		write_members(&json, type);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_notes(&json, view->origin.notes);
	json_end_object(&json);
}

void layout_report_write_csv(FILE *out, const struct layout_view *view, size_t top)
{
	struct csv csv = { out };

	fputs("type,member,member_type,offset,size,loads,stores,threads,writers,hot,new_offset\n",
	      out);
	for (size_t t = 0; t < MIN(view->type_count, top); t++) {
		const struct type_layout *type = &view->types[t];
		SCOPED_FREE struct cell *moved_to =
			xcalloc(type->member_count + 1, sizeof(*moved_to));

		for (size_t i = 0; type->order && i < type->member_count; i++)
			moved_to[type->order[i].member] = cell_count(type->order[i].offset);
		for (size_t i = 0; i < type->member_count; i++) {
			const struct layout_member *member = &type->members[i];
			const struct cell cells[] = { cell_text(type->name),
						      cell_text(member->name),
						      cell_text(member->type),
						      cell_count(member->offset),
						      cell_count(member->size),
						      cell_count(member->loads),
						      cell_count(member->stores),
						      cell_count(member->threads),
						      cell_count(member->writers),
						      cell_count(member->hot),
						      moved_to[i] };

			csv_row(&csv, cells, COUNT_OF(cells));
		}
	}
}
