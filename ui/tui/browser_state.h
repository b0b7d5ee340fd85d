// SPDX-License-Identifier: GPL-2.0-only
/* The state of the browser, for the files that draw its frame and that handle its own keys. */
#pragma once

#include "ui/tui/browser.h"

enum {
	PANE_TOP = 2, /* below the tabs and the title */
	BINDING_TABLES = 3,
};

/* A part of the frame that a click turns into a key. */
struct hot_spot {
	unsigned row, first, end;
	int key;
};

struct prompt {
	const char *question; /* NULL while nothing is asked */
	struct buffer answer;
	void (*changed)(struct page *page, const char *text);
};

struct browser {
	const struct browser_content *content;
	struct page **stacks; /* the top page of each tab */
	size_t tab;
	struct prompt prompt;
	char *message;
	ARRAY(struct hot_spot) hot_spots;
	uint64_t next_draw_ms; /* while a page is at work and no key comes */
	bool quitting;
};

enum {
	INPUT_FIRST_TAB = INPUT_WHEEL_DOWN + 1 /* and so on for the others */
};

extern const struct binding browser_bindings[];

static inline struct page *browser_page(const struct browser *browser)
{
	return browser->stacks[browser->tab];
}

/* Those of the page, of its kind and of the browser, in that order of precedence. Never NULL. */
const struct binding *bindings_of(const struct page *page, size_t table);
/* "Enter", "d" */
const char *key_name(int key, struct arena *arena);

void browser_switch(struct browser *browser, size_t tab);
void browser_draw(struct browser *browser);
