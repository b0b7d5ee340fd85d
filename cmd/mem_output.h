// SPDX-License-Identifier: GPL-2.0-only
/* Shows the memory report in the browser, or as JSON, CSV or HTML. */
#pragma once

#include "cmd/options/output_options.h"
#include "util/view/mem_view.h"

/* For FORMAT_TEXT and FORMAT_STDIO the command prints its own text instead. */
bool mem_view_show(struct output *output, struct mem_view *view, struct error *err);
