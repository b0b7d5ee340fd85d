// SPDX-License-Identifier: GPL-2.0-only
/* The keys and fields that the options of `mem report` stand for. */
#pragma once

#include "cmd/options/mem_options.h"

struct mem_columns {
	struct mem_layout layout;
	struct buffer sort_order; /* as text */
};

/*
 * With @as_perf, the default keys are perf's even where the recording has nothing to show in them.
 */
bool mem_columns_choose(struct mem_columns *columns, const struct mem_options *options,
			const struct recording *recording, bool as_perf, struct error *err);

void mem_columns_fini(struct mem_columns *columns);
