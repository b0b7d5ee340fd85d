// SPDX-License-Identifier: GPL-2.0-only
#include "ui/mem/histogram.h"

#include <inttypes.h>

#include "ui/format/phrases.h"
#include "util/base/scoped.h"

enum {
	MAX_BAR = 80
};

static const char *range_of(unsigned bucket, struct arena *arena)
{
	if (bucket == LATENCY_BUCKETS - 1)
		return arena_printf(arena, "%u+", 1u << bucket);
	return bucket ? arena_printf(arena, "%u-%u", 1u << bucket, (2u << bucket) - 1) : "1";
}

static void draw_latency(struct sheet *sheet, const char *label, struct latency_summary latency)
{
	SCOPED(arena) arena = { 0 };

	if (!latency.samples)
		return;
	sheet_add(sheet, STYLE_STRONG, label);
	sheet_wrap(sheet, STYLE_PLAIN, words_latency(&arena, latency));
}

size_t histogram_bars(const struct mem_section *section, struct histogram_bar bars[LATENCY_BUCKETS],
		      struct arena *arena)
{
	uint64_t total = 0, largest = 0, seen = 0;
	size_t count = 0;

	for (unsigned i = 0; section->latency.samples && i < LATENCY_BUCKETS; i++) {
		total += section->histogram[i];
		largest = MAX(largest, section->histogram[i]);
	}
	for (unsigned i = 0; seen < total; i++) {
		uint64_t samples = section->histogram[i];

		seen += samples;
		if (seen)
			bars[count++] = (struct histogram_bar){ range_of(i, arena), samples,
								(double)samples / total,
								(double)samples / largest };
	}
	return count;
}

void histogram_draw(struct sheet *sheet, const struct mem_section *section)
{
	SCOPED(arena) arena = { 0 };
	struct histogram_bar bars[LATENCY_BUCKETS];
	size_t count = histogram_bars(section, bars, &arena);

	if (!count) {
		sheet_wrap(sheet, STYLE_PLAIN, "These samples have no latencies.");
		return;
	}
	draw_latency(sheet, "Latency: ", section->latency);
	draw_latency(sheet, "Until issue: ", section->issue_latency);
	draw_latency(sheet, "In translation: ", section->translation_latency);
	sheet_printf(sheet, STYLE_STRONG, "%12s %10s", "Cycles", "Samples");
	sheet_end_row(sheet);
	for (size_t i = 0; i < count; i++) {
		sheet_printf(sheet, STYLE_PLAIN, "%12s %10" PRIu64 " %6s ", bars[i].range,
			     bars[i].samples, words_share(&arena, bars[i].share));
		sheet_bar(sheet, STYLE_DATA, bars[i].length, MIN(sheet_room(sheet), MAX_BAR));
		sheet_end_row(sheet);
	}
}
