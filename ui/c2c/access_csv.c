// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/access_csv.h"

#include "ui/c2c/queries.h"
#include "ui/format/csv.h"
#include "util/base/scoped.h"

struct keyed_cell {
	const char *key;
	struct cell cell;
};

/* Without a line, writes the keys. */
static void write_row(struct csv *csv, const struct findings *findings,
		      const struct line_summary *line, const struct line_object *object,
		      const struct line_access *access)
{
	const struct line_summary *of = line ? line : &(struct line_summary){ 0 };
	const struct keyed_cell row[] = {
		{ "host", cell_text(findings->host) },
		{ "rank", cell_count(line ? line - findings->lines + 1 : 0) },
		{ "address", cell_hex(of->address) },
		{ "verdict", cell_text(verdict_name(of->verdict)) },
		{ "offset", cell_count(access->offset) },
		{ "size", cell_count(access->size) },
		{ "size_from", cell_text(size_origin_word(access->size_origin)) },
		{ "data", cell_text(access->data) },
		{ "kind", cell_text(object_kind_name(object->kind)) },
		{ "object", cell_text(object->name) },
		{ "type", cell_text(object->type) },
		{ "alloc_site", cell_text(object->alloc_site) },
		{ "symbol", cell_text(access->symbol) },
		{ "srcline", cell_text(access->srcline) },
		{ "ip", cell_hex(access->ip) },
		{ "module", cell_text(access->module) },
		{ "build_id", cell_text(access->build_id) },
		{ "threads", cell_count(access->thread_count) },
		{ "loads", cell_count(access->loads) },
		{ "stores", cell_count(access->stores) },
		{ "contended", cell_count(access->contended) },
		{ "truly_shared", cell_count(access->truly_shared) },
		{ "finding", of->finding ? cell_count(of->finding) : cell_text(NULL) },
		{ "key", cell_text(of->finding ? findings->list[of->finding - 1].key : NULL) },
		{ "own_symbol", cell_text(access->own.symbol) },
		{ "own_srcline", cell_text(access->own.srcline) },
	};

	for (size_t i = 0; i < COUNT_OF(row); i++)
		csv_cell(csv, line ? row[i].cell : cell_text(row[i].key));
	csv_end_row(csv);
}

void accesses_write_csv(FILE *out, const struct findings *findings, size_t top)
{
	struct csv csv = { out };

	write_row(&csv, findings, NULL, &(struct line_object){ 0 }, &(struct line_access){ 0 });
	for (size_t line = 0; line < MIN(top, findings->line_count); line++) {
		SCOPED(arena) arena = { 0 };
		struct line_detail detail = { 0 };

		findings->queries->detail(findings->context, line, &arena, &detail);
		for (size_t i = 0; i < detail.access_count; i++)
			write_row(&csv, findings, &findings->lines[line],
				  access_object(&detail.accesses[i], &detail), &detail.accesses[i]);
	}
}
