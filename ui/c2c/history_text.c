// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/history_text.h"

#include <math.h>

#include "ui/c2c/queries.h"
#include "ui/c2c/words.h"
#include "ui/format/glyph.h"
#include "util/base/scoped.h"

enum {
	NARROWEST_LABEL = 18,
	WIDEST_LABEL = 36,
	CHART_ROWS = 6,
};

/* Leaves a gap between strips. */
static const double strip_height = 0.75;

struct chart {
	struct sheet *sheet;
	unsigned label, columns; /* widths */
};

static uint64_t column_sum(const struct chart *chart, const uint64_t *slots, unsigned column)
{
	unsigned per_column = HISTORY_SLOTS / chart->columns;
	uint64_t sum = 0;

	for (unsigned i = 0; i < per_column; i++)
		sum += slots[column * per_column + i];
	return sum;
}

static void draw_level(struct sheet *sheet, enum style style, double level)
{
	static const char *const eighths[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };

	sheet_add(sheet, style, eighths[level > 0 ? (int)ceil(MIN(level, 1) * 8) : 0]);
}

static void draw_label(const struct chart *chart, const char *text)
{
	sheet_left(chart->sheet, STYLE_PLAIN, text, chart->label - 1);
	chart->sheet->open.label_width = chart->sheet->column;
	sheet_add(chart->sheet, STYLE_FAINT, "│");
}

static void draw_strip(const struct chart *chart, const char *label, enum style style,
		       const uint64_t *slots)
{
	uint64_t peak = 1;

	for (unsigned i = 0; i < chart->columns; i++)
		peak = MAX(peak, column_sum(chart, slots, i));
	draw_label(chart, label);
	for (unsigned i = 0; i < chart->columns; i++)
		draw_level(chart->sheet, style, strip_height * column_sum(chart, slots, i) / peak);
	sheet_end_row(chart->sheet);
}

static double round_scale(double share)
{
	static const double scales[] = { 0.001, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5 };

	for (size_t i = 0; i < COUNT_OF(scales); i++)
		if (share <= scales[i])
			return scales[i];
	return 1;
}

static void draw_shares(const struct chart *chart, const struct contention_history *history,
			struct arena *arena)
{
	double shares[HISTORY_SLOTS], peak = 0;

	for (unsigned i = 0; i < chart->columns; i++) {
		uint64_t all = column_sum(chart, history->all, i);

		shares[i] = all ? (double)column_sum(chart, history->contended, i) / all : 0;
		peak = MAX(peak, shares[i]);
	}
	peak = round_scale(peak);
	for (unsigned row = CHART_ROWS; row--;) {
		const char *scale = row == CHART_ROWS - 1 ? words_share(arena, peak) :
				    row			  ? "" :
							    "0%";

		sheet_right(chart->sheet, STYLE_PLAIN, scale, chart->label - 2);
		sheet_add(chart->sheet, STYLE_FAINT, " │");
		for (unsigned i = 0; i < chart->columns; i++)
			draw_level(chart->sheet, STYLE_DATA, shares[i] / peak * CHART_ROWS - row);
		sheet_end_row(chart->sheet);
	}
}

static void draw_axis(const struct chart *chart, const char *duration)
{
	sheet_pad(chart->sheet, chart->label);
	sheet_add(chart->sheet, STYLE_PLAIN, "0 ");
	sheet_repeat(chart->sheet, STYLE_FAINT, "─",
		     chart->columns - MIN(text_width(duration) + 3, chart->columns));
	sheet_printf(chart->sheet, STYLE_PLAIN, " %s", duration);
	sheet_end_row(chart->sheet);
}

/* Every column gets the same number of slots, or steady contention would look uneven. */
static struct chart chart_for(struct sheet *sheet)
{
	unsigned columns =
		MIN(MAX(sheet->width, 2 * NARROWEST_LABEL) - NARROWEST_LABEL, HISTORY_SLOTS);

	while (HISTORY_SLOTS % columns)
		columns--;
	unsigned label = MAX(sheet->width, columns + NARROWEST_LABEL) - columns;

	return (struct chart){ sheet, MIN(label, WIDEST_LABEL), columns };
}

void history_draw(struct sheet *sheet, const struct contention_history *history,
		  struct line_names *names)
{
	SCOPED(arena) arena = { 0 };
	struct chart chart = chart_for(sheet);

	if (!history_has_times(history)) {
		sheet_wrap(sheet, STYLE_PLAIN, "The samples of this recording have no times.");
		return;
	}
	sheet_wrap(sheet, STYLE_STRONG, "Share of the samples that fall on contended lines");
	draw_shares(&chart, history, &arena);
	draw_axis(&chart, words_duration(&arena, history->last_ns - history->first_ns));
	sheet_end_row(sheet);
	sheet_wrap(sheet, STYLE_STRONG, "Samples, each row to its own scale");
	draw_strip(&chart, "all", STYLE_FAINT, history->all);
	for (size_t i = 0; i < history->finding_count; i++) {
		const struct finding *finding = &names->findings->list[i];
		const char *data = line_names_data(names, finding->lines[0]);

		sheet_offer(sheet, finding->lines[0]);
		draw_strip(&chart,
			   arena_printf(&arena, "#%zu %s", i + 1,
					words_short_name(&arena, data, chart.label - 5)),
			   verdict_words(finding->total->verdict)->style, history->findings[i]);
	}
}
