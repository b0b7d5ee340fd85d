// SPDX-License-Identifier: GPL-2.0-only
/*
 * What fills the browser between its title and its footer. There are two kinds, table_page and
 * sheet_page; a view is one of them with its own content and key bindings.
 */
#pragma once

#include "ui/format/printer.h"
#include "ui/tui/input.h"
#include "util/base/arena.h"

enum {
	PAGE_GUTTER = 2 /* columns for the cursor */
};

struct browser;
struct page;

/* A key that was pressed on a page. */
struct action {
	struct browser *browser;
	struct page *page;
	int key;
	size_t item; /* under the cursor, if the binding needs one */
};

/* The footer, the help and the keyboard all read these. */
struct binding {
	int key; /* 0 ends a table */
	const char *label; /* in the footer; NULL keeps it out */
	const char *help; /* NULL for an alias */
	void (*act)(const struct action *action);
	bool needs_item;
};

struct pane {
	unsigned top, rows, columns;
};

struct page_kind {
	/* Adds to @status a few words on where the reader is. */
	void (*draw)(struct page *page, struct pane pane, struct buffer *status);
	/* Arrows and the like, and clicks, whose row counts from the pane's top. */
	void (*move)(struct page *page, struct key_event input);
	/* False if the cursor is on nothing. */
	bool (*item)(const struct page *page, size_t *item);
	void (*print)(struct page *page, const struct printer *printer);
	/* Does a slice of what is left to do, and says whether more is. May be NULL. */
	bool (*work)(struct page *page);
	void (*fini)(struct page *page);
	const struct binding *bindings;
};

struct page {
	const struct page_kind *kind;
	const char *title; /* raw */
	const struct binding *bindings; /* may be NULL */
	void *context;
	void (*release)(void *context); /* may be NULL */
	struct arena arena; /* for the title and the context */
	bool opens; /* set by a click on the row that has the cursor, which then acts as Enter */
	struct page *below;
};

void page_free(struct page *page);

/* Draws the cursor in the gutter of screen row @row. */
void page_draw_cursor(unsigned row);
