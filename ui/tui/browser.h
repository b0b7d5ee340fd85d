// SPDX-License-Identifier: GPL-2.0-only
/* The frame around the pages: tabs, each with a stack of pages, a title and a footer. */
#pragma once

#include "ui/format/document.h"
#include "ui/terminal/progress_bar.h"
#include "ui/tui/page.h"
#include "util/base/error.h"
#include "util/base/notes.h"

struct browser_content {
	const char *const *tabs; /* raw names */
	size_t tab_count, first_tab;
	/* Makes a tab's first page when the tab is first shown. */
	struct page *(*open_tab)(void *context, size_t tab);
	/* Adds to the help what the terms of these pages mean. May be NULL. */
	void (*explain)(struct sheet *sheet);
	const struct notes *notes;
	void *context;
	const struct document_list *documents; /* more tabs, after the others; may be NULL */
};

/* Runs until the user quits. Meanwhile @bar shows slow work in the footer. */
bool browser_run(const struct browser_content *content, struct progress_bar *bar,
		 struct error *err);

/* The browser frees @page when the user leaves it. */
void browser_open(struct browser *browser, struct page *page);
/* Leaves the top page, unless it is a tab's first. */
void browser_back(struct browser *browser);

/* Shows a message in the footer until the next key. */
void browser_say(struct browser *browser, const char *format, ...) PRINTF_LIKE(2, 3);

/* Reads a line in the footer. @changed gets the text after each key; Esc empties it. */
void browser_ask(struct browser *browser, const char *question,
		 void (*changed)(struct page *page, const char *text));
