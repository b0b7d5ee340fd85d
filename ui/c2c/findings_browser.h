// SPDX-License-Identifier: GPL-2.0-only
/* The browser of contended cache lines. */
#pragma once

#include "ui/c2c/findings_view.h"
#include "ui/terminal/progress_bar.h"
#include "util/base/error.h"
#include "util/view/findings.h"
#include "util/view/patch_query.h"

/* Starts in the tab that shows @view. */
bool findings_browse(const struct findings *findings, const struct patch_query *patches, enum findings_view view,
		     struct progress_bar *bar, struct error *err);
