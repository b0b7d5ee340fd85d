// SPDX-License-Identifier: GPL-2.0-only
/*
 * A short report as a list of blocks, which is written once and then drawn on a sheet, for the
 * terminal and the browser, or as HTML. Texts are raw, and must outlive it. Zeroed is empty.
 */
#pragma once

#include <stdio.h>

#include "ui/format/sheet.h"
#include "util/view/table.h"

enum {
	BAR_PARTS_MAX = 8
};

/* One kind of part in stacked bars. */
struct bar_part {
	const char *letter; /* fills it, so that no meaning rests on colour */
	const char *title;
	enum style style;
};

struct stacked_bar {
	const char *label, *remark;
	double shares[BAR_PARTS_MAX]; /* of the whole width */
};

struct document {
	struct {
		struct document_block *items;
		size_t count, capacity;
	} blocks;
	struct arena arena; /* for the texts */
};

/* @remark, which may be NULL, follows in a lighter style. */
void document_heading(struct document *document, enum style style, const char *text,
		      const char *remark);
/* @label, such as "Fix: ", may be NULL. */
void document_paragraph(struct document *document, const char *label, const char *text);

/* Starts a table, to which document_row() adds a cell for each column. */
void document_table(struct document *document, const struct column *columns, size_t count);
void document_row(struct document *document, const struct cell *cells);

/* Starts a picture with a legend, to which document_bar() adds. */
void document_bars(struct document *document, const struct bar_part *parts, size_t count);
void document_bar(struct document *document, struct stacked_bar bar);

void document_draw(const struct document *document, struct sheet *sheet);
/* Part of a page. */
void document_write_html(const struct document *document, FILE *out);

void document_fini(struct document *document);

/* Titled documents that are made when first asked for, and then last as long as the list. */
struct document_list {
	const char *const *titles;
	size_t count;
	const struct document *(*get)(void *context, size_t position);
	void *context;
};

/* Part of a page: each from position @first on, under its title. @list may be NULL. */
void document_list_write_html(const struct document_list *list, size_t first, FILE *out);
