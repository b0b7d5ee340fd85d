// SPDX-License-Identifier: GPL-2.0-only
#include "ui/script/place_text.h"

#include "ui/format/put.h"

enum {
	ADDRESS_WIDTH = 16,
	DSO_FIELDS = ROW_DSO | ROW_DSO_OFFSET,
};

static void add_named_offset(struct buffer *out, const char *name, bool with_offset,
			     uint64_t offset)
{
	if (!name) {
		PUT(out, "[unknown]");
		return;
	}
	put_name(out, name, 0);
	if (with_offset) {
		PUT(out, "+0x");
		put_hex(out, offset, 0);
	}
}

static void add_dso(struct buffer *out, const struct row_place *place, uint32_t fields)
{
	PUT(out, "(");
	add_named_offset(out, place->dso, fields & ROW_DSO_OFFSET, place->dso_offset);
	PUT(out, ")");
}

static void add_names(struct buffer *out, const struct row_place *place, uint32_t fields)
{
	if (fields & ROW_SYMBOL) {
		PUT(out, " ");
		add_named_offset(out, place->symbol, fields & ROW_SYMBOL_OFFSET,
				 place->symbol_offset);
	}
	if (fields & DSO_FIELDS && !place->inlined) {
		PUT(out, " ");
		add_dso(out, place, fields);
	}
}

void place_text_add(struct buffer *out, const struct row_place *place, uint32_t fields)
{
	put_hex(out, place->addr, ADDRESS_WIDTH);
	add_names(out, place, fields);
}

void place_text_add_srcline(struct buffer *out, const struct row_place *place)
{
	if (!place->srcline)
		return;
	PUT(out, "\n  ");
	put_name(out, place->srcline, 0);
}

void place_text_add_chain(struct buffer *out, const struct sample_row *row)
{
	PUT(out, "\n");
	for (size_t i = 0; i < row->chain_length; i++) {
		const struct row_place *frame = &row->chain[i];

		PUT(out, "\t");
		put_hex(out, frame->dso_offset, ADDRESS_WIDTH);
		add_names(out, frame, row->fields);
		place_text_add_srcline(out, frame);
		if (frame->inlined)
			PUT(out, " (inlined)");
		PUT(out, "\n");
	}
}

/* Of the three forms, the first that the fields ask for. */
static void add_branch_end(struct buffer *out, const struct row_place *place, uint32_t fields)
{
	if (fields & ROW_BRANCHES || !(fields & ROW_BRANCH_SYMBOLS)) {
		PUT(out, "0x");
		put_hex(out, fields & ROW_BRANCHES ? place->addr : place->dso_offset, 0);
	} else {
		add_named_offset(out, place->symbol, true, place->symbol_offset);
	}
	if (fields & DSO_FIELDS)
		add_dso(out, place, fields);
	PUT(out, "/");
}

static char prediction(const struct row_branch *branch)
{
	if (branch->predicted)
		return 'P';
	return branch->mispredicted ? 'M' : '-';
}

void place_text_add_branches(struct buffer *out, const struct sample_row *row)
{
	for (size_t i = 0; i < row->branch_count; i++) {
		const struct row_branch *branch = &row->branches[i];

		PUT(out, " ");
		add_branch_end(out, &branch->from, row->fields);
		add_branch_end(out, &branch->to, row->fields);
		buffer_printf(out, "%c/%c/%c/%u/%s ", prediction(branch),
			      branch->in_transaction ? 'X' : '-', branch->aborted ? 'A' : '-',
			      branch->cycles, branch->kind);
	}
}
