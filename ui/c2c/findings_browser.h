// SPDX-License-Identifier: GPL-2.0-only
/* The browser of contended cache lines. */
#pragma once

#include "ui/c2c/findings_view.h"
#include "ui/format/document.h"
#include "ui/terminal/progress_bar.h"
#include "util/base/error.h"
#include "util/view/findings.h"
#include "util/view/patch_query.h"

/* Starts in the tab that shows @view. @documents, which may be NULL, are further tabs. */
bool findings_browse(const struct findings *findings, const struct patch_query *patches,
		     const struct document_list *documents, enum findings_view view,
		     struct progress_bar *bar, struct error *err);
