// SPDX-License-Identifier: GPL-2.0-only
/* What a mem_view can be asked about a row. Each answer takes another scan. */
#pragma once

#include "util/analysis/mem/report.h"

/* One scan serves a whole window of rows. */
const struct caller *mem_row_callers(const struct mem_view *view, size_t section, size_t row,
				     struct arena *arena);

struct mem_view *mem_row_zoom(const struct mem_view *view, size_t section, size_t row,
			      enum mem_zoom zoom, struct error *err);
void mem_zoom_release(struct mem_view *view);
