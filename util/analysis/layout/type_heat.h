// SPDX-License-Identifier: GPL-2.0-only
/* How much each member of each struct was used, and by whom. */
#pragma once

#include "util/analysis/naming/naming.h"
#include "util/view/layout_view.h"

struct layout_request {
	struct recording *recording;
	struct symbols *symbols;
	struct naming *naming;
	const char *type; /* "particle" or "struct particle"; NULL for all that have samples */
};

/* Scans the recording. @view lives as long as @arena and the symbols. Fails if the type is unknown.
 */
bool layout_view_build(struct layout_view *view, const struct layout_request *request,
		       struct arena *arena, struct error *err);
