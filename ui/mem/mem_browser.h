// SPDX-License-Identifier: GPL-2.0-only
/* The browser of the memory report: a tab for each event. */
#pragma once

#include "ui/terminal/progress_bar.h"
#include "util/view/mem_view.h"

bool mem_view_browse(struct mem_view *view, struct progress_bar *bar, struct error *err);
