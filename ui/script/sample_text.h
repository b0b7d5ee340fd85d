// SPDX-License-Identifier: GPL-2.0-only
/* Samples in the line format of `perf script`, column for column. One thread. */
#pragma once

#include "ui/script/text_cache.h"
#include "util/view/sample_row.h"

enum time_origin {
	TIME_FROM_BOOT,
	TIME_FROM_FIRST,
	TIME_FROM_PREVIOUS,
};

/* Set the first three members and zero the rest. */
struct sample_text {
	bool nanoseconds;
	enum time_origin origin;
	size_t event_width;
	bool has_origin;
	uint64_t origin_ns;
	struct {
		uint64_t milliseconds;
		size_t size;
		char text[16]; /* 64 bits of nanoseconds have 11 digits of seconds */
	} recent_time;
	size_t data_src_width; /* the widest so far */
	struct text_cache tasks, events, places;
};

/* Appends the row's line, or lines. Its names must keep their text and address until fini. */
void sample_text_add(struct sample_text *text, struct buffer *out, const struct sample_row *row);

void sample_text_fini(struct sample_text *text);
