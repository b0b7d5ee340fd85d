// SPDX-License-Identifier: GPL-2.0-only
/* A tree of callers, a row for each. */
#pragma once

#include "ui/format/sheet.h"
#include "util/base/hash.h"
#include "util/view/findings.h"

/* Which callers the reader has folded or unfolded. Zeroed, the main paths are open. */
struct caller_folds {
	struct hash_table flipped;
	ARRAY(const struct caller *) offered; /* by the item numbers of the last drawing */
};

/*
 * Draws the callers of @root. With @folds, each row is offered and any can be unfolded; without,
 * callers with few samples are left out.
 */
void callers_draw(struct sheet *sheet, unsigned indent, const struct caller *root,
		  struct caller_folds *folds);

void caller_folds_flip(struct caller_folds *folds, size_t item);
void caller_folds_fini(struct caller_folds *folds);
