// SPDX-License-Identifier: GPL-2.0-only
/* Shows reports that are documents: as text, as a page, or as tabs of the browser. */
#pragma once

#include "cmd/options/output_options.h"
#include "ui/format/document.h"
#include "util/view/report_origin.h"

/* For any format but JSON and CSV. The text has only the first document. */
bool documents_show(struct output *output, const struct document_list *documents,
		    const struct report_origin *origin, struct error *err);
/* The same for a single one. */
bool document_show(struct output *output, const char *title, struct document *document,
		   const struct report_origin *origin, struct error *err);

/* How many items to show for `--top @given`: people get @usual unless they ask, and programs all.
 */
size_t output_top(const struct output *output, size_t given, size_t usual);
