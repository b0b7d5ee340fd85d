// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/callers_text.h"

#include "ui/format/glyph.h"
#include "ui/format/phrases.h"
#include "util/base/scoped.h"

enum {
	MINOR_PERCENT = 5,
	OPEN_DEPTH = 8,
};

struct fold {
	uint64_t key;
	bool flipped;
};

struct tree {
	struct sheet *sheet;
	unsigned indent;
	uint64_t ticks;
	struct caller_folds *folds;
};

static bool is_minor(const struct tree *tree, const struct caller *caller)
{
	return (double)caller->ticks * 100 < (double)tree->ticks * MINOR_PERCENT;
}

static bool is_open(const struct tree *tree, const struct caller *caller, unsigned depth)
{
	bool at_first = !is_minor(tree, caller) && (depth + 1) % OPEN_DEPTH;
	uint64_t key = (uintptr_t)caller;
	const struct fold *fold =
		tree->folds ? HASH_FIND(&tree->folds->flipped, struct fold, &key) : NULL;

	return at_first != (fold && fold->flipped);
}

static void draw_caller(const struct tree *tree, const struct caller *caller, unsigned depth,
			bool open)
{
	struct sheet *sheet = tree->sheet;
	SCOPED(arena) arena = { 0 };
	const char *srcline = caller->srcline ? caller->srcline : "";

	sheet_pad(sheet, tree->indent);
	sheet_right(sheet, STYLE_PLAIN,
		    words_share(&arena, (double)caller->ticks / MAX(tree->ticks, 1)), 5);
	sheet_pad(sheet, sheet->column + 1 + MIN(2 * depth, sheet->width / 3));
	sheet_add(sheet, STYLE_FAINT,
		  !tree->folds		? "<- " :
		  !caller->caller_count ? "  " :
		  open			? "▾ " :
					  "▸ ");
	unsigned room = sheet_room(sheet) - MIN(text_width(srcline) + 2, sheet_room(sheet) / 2);

	sheet_clip(sheet, STYLE_PLAIN,
		   words_short_name(&arena, caller->symbol ? caller->symbol : "unknown", room),
		   room);
	sheet_pad(sheet, sheet->column + 2);
	sheet_clip(sheet, STYLE_FAINT, srcline, sheet_room(sheet));
	if (tree->folds) {
		sheet_offer(sheet, tree->folds->offered.count);
		ARRAY_PUSH(&tree->folds->offered, caller);
	}
	sheet_end_row(sheet);
}

static void draw_level(const struct tree *tree, const struct caller *callee, unsigned depth)
{
	for (size_t i = 0; i < callee->caller_count; i++) {
		const struct caller *caller = &callee->callers[i];
		bool open = is_open(tree, caller, depth);

		if (!tree->folds && i && is_minor(tree, caller))
			break;
		draw_caller(tree, caller, depth, open);
		if (open)
			draw_level(tree, caller, depth + 1);
	}
}

void callers_draw(struct sheet *sheet, unsigned indent, const struct caller *root,
		  struct caller_folds *folds)
{
	if (folds)
		folds->offered.count = 0;
	draw_level(&(struct tree){ sheet, indent, root->ticks, folds }, root, 0);
}

void caller_folds_flip(struct caller_folds *folds, size_t item)
{
	uint64_t key = (uintptr_t)folds->offered.items[item];

	HASH_INSERT(&folds->flipped, struct fold, &key)->flipped ^= true;
}

void caller_folds_fini(struct caller_folds *folds)
{
	hash_table_fini(&folds->flipped);
	ARRAY_FREE(&folds->offered);
}
