// SPDX-License-Identifier: GPL-2.0-only
/* A page that scrolls over a drawing. The cursor steps through the rows that the drawing offers. */
#pragma once

#include "ui/tui/page.h"

typedef void sheet_painter(void *context, struct sheet *sheet);

/* The caller sets the title, bindings and context. */
struct page *sheet_page_new(sheet_painter *paint);

/* Call it when the painter would now draw something else. */
void sheet_page_repaint(struct page *page);
/* The same, and the cursor goes to the first item, which is scrolled into view. */
void sheet_page_restart(struct page *page);
