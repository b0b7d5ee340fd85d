// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/page.h"

#include "ui/tui/screen.h"
#include "util/base/scoped.h"

void page_free(struct page *page)
{
	page->kind->fini(page);
	if (page->release)
		page->release(page->context);
	arena_fini(&page->arena);
	free(page);
}

void page_draw_cursor(unsigned row)
{
	SCOPED(sheet) mark = { 0 };

	sheet_add(&mark, STYLE_STRONG, ">");
	sheet_end_row(&mark);
	screen_put(&mark, 0, (struct screen_place){ row });
}
