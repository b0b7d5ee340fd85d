// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/live_browser.h"

#include "ui/c2c/finding_text.h"
#include "ui/c2c/line_page.h"
#include "ui/c2c/words.h"
#include "ui/tui/browser.h"
#include "ui/tui/sheet_page.h"
#include "util/base/scoped.h"

struct live_view {
	const struct live_findings *live;
	size_t top;
	bool callers, paused;
	struct page_kind kind; /* a sheet page's, whose work is to look for news */
	struct buffer title;
};

static void paint(void *context, struct sheet *sheet)
{
	const struct live_view *view = context;
	const struct findings *findings = view->live->findings;

	if (findings->doubts) {
		sheet_wrap(sheet, STYLE_CAUTION, findings->why_inconclusive);
		sheet_end_row(sheet);
	} else if (!findings->finding_count) {
		sheet_wrap(sheet, STYLE_PLAIN, findings->why_empty);
	}
	for (size_t i = 0; i < MIN(view->top, findings->list_count); i++) {
		size_t heading = sheet->rows.count;

		finding_draw(sheet, findings, findings->list[i].lines[0],
			     (struct finding_extras){ .callers = view->callers });
		sheet->rows.items[heading].item = i + 1;
		sheet_end_row(sheet);
	}
}

static void set_title(struct page *page)
{
	struct live_view *view = page->context;
	SCOPED(arena) arena = { 0 };

	view->title.size = 0;
	buffer_printf(&view->title, "%s: %s", view->paused ? "Paused" : view->live->status,
		      words_overview(&arena, view->live->findings));
	page->title = buffer_text(&view->title);
}

static bool take_news(struct page *page)
{
	const struct live_view *view = page->context;

	if (!view->paused && view->live->update(view->live->context)) {
		set_title(page);
		sheet_page_repaint(page);
	}
	return false;
}

static void open_finding(const struct action *action)
{
	const struct findings *findings =
		((struct live_view *)action->page->context)->live->findings;

	if (action->item < findings->list_count)
		browser_open(action->browser,
			     line_page_new(findings, NULL, findings->list[action->item].lines[0]));
}

static void toggle_pause(const struct action *action)
{
	struct live_view *view = action->page->context;

	view->paused = !view->paused;
	set_title(action->page);
}

static struct page *open_tab(void *context, size_t tab UNUSED)
{
	static const struct binding bindings[] = {
		{ INPUT_ENTER, "open", "open this finding, as it is now", open_finding, true },
		{ 'p', "pause", "keep these findings on the screen, or go on", toggle_pause },
		{ 0 },
	};
	struct live_view *view = context;
	struct page *page = sheet_page_new(paint);

	view->kind = *page->kind;
	view->kind.work = take_news;
	page->kind = &view->kind;
	page->bindings = bindings;
	page->context = view;
	set_title(page);
	return page;
}

bool live_findings_browse(const struct live_findings *live, size_t top, bool callers,
			  struct progress_bar *bar, struct error *err)
{
	static const char *const titles[] = { "Live findings" };
	struct live_view view = { live, top, callers };
	const struct browser_content content = { .tabs = titles,
						 .tab_count = COUNT_OF(titles),
						 .open_tab = open_tab,
						 .notes = live->findings->notes,
						 .context = &view };
	bool done = browser_run(&content, bar, err);

	buffer_fini(&view.title);
	return done;
}
