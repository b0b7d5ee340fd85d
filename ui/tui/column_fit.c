// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/column_fit.h"

#include "ui/format/glyph.h"

enum {
	NARROWEST_TEXT = 13,
	SCROLLING_TEXT = 24, /* in a table that is too wide whatever we do */
	COMFORTABLE_TEXT = 36,
	BAR_PART = 12, /* of the screen's width */
};

struct attempt {
	struct table_layout *fitted;
	const struct table_layout *measured;
	struct column_fit fit;
	size_t optional_count;
};

/* Applies a limit to the texts, and says whether the table then fits. */
static bool try_limit(const struct attempt *attempt, unsigned text_limit)
{
	const struct table *table = attempt->measured->table;
	struct table_layout *fitted = attempt->fitted;
	size_t optional = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];
		unsigned width = attempt->measured->widths[i];
		unsigned title =
			text_width(column->title) + (fitted->sort_mark && i == fitted->sort_column);

		if (column->left_aligned && !attempt->fit.full_names)
			width = MIN(width, text_limit);
		width = MAX(width, title) + (column->bar ? fitted->bar_width : 0);
		optional += column->optional;
		fitted->widths[i] =
			column->optional && optional > attempt->optional_count ? 0 : width;
	}
	return table_layout_start(fitted, table->column_count) <= attempt->fit.room + COLUMN_GAP;
}

/*
 * First drops optional columns, the last first, until the table fits with its texts cut to a
 * comfortable width. Then lowers the limit on texts until it fits. If even the narrowest texts are
 * too wide, the table has to scroll anyway, so they get a readable width back.
 */
bool columns_fit(struct table_layout *fitted, const struct table_layout *measured,
		 struct column_fit fit)
{
	size_t count = measured->table->column_count;
	struct attempt attempt = { fitted, measured, fit, count };
	unsigned limit = fit.room;

	fitted->largest_share = measured->largest_share;
	fitted->bar_width = fit.room / BAR_PART + 1;
	while (!fit.all_columns && attempt.optional_count && !try_limit(&attempt, COMFORTABLE_TEXT))
		attempt.optional_count--;
	while (limit >= NARROWEST_TEXT && !try_limit(&attempt, limit))
		limit--;
	if (limit < NARROWEST_TEXT)
		try_limit(&attempt, SCROLLING_TEXT);
	bool complete = true;

	for (size_t i = 0; i < count; i++)
		complete &= fitted->widths[i] > 0;
	for (size_t i = 1; i <= fit.scrolled && i < count; i++)
		fitted->widths[i] = 0;
	return complete;
}
