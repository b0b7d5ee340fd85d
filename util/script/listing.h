// SPDX-License-Identifier: GPL-2.0-only
/* Everything that `script` prints, as rows in time order. */
#pragma once

#include "util/script/rows.h"

struct listing_options {
	struct row_options rows;
	bool evidence; /* also the software sampler's samples that stand for no time */
	bool task_records, mmap_records, switch_records, lost_records;
};

static inline bool listing_shows_records(const struct listing_options *options)
{
	return options->task_records || options->mmap_records || options->switch_records ||
	       options->lost_records;
}

struct row_sink {
	/* Called once, when the options have proved valid and before the first row. */
	void (*begin)(void *context);
	/* The row lasts until it returns. */
	bool (*take)(void *context, const struct sample_row *row, struct error *err);
	void *context;
};

bool listing_run(struct recording *recording, struct symbols *symbols,
		 const struct listing_options *options, const struct row_sink *sink,
		 struct error *err);
