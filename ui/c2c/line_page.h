// SPDX-License-Identifier: GPL-2.0-only
/* One cache line opened: the picture of its bytes, its accesses and the advice. */
#pragma once

#include "ui/tui/page.h"
#include "util/view/findings.h"
#include "util/view/patch_query.h"

/* @patches may be NULL. */
struct page *line_page_new(const struct findings *findings, const struct patch_query *patches,
			   size_t line);
