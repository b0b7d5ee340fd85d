// SPDX-License-Identifier: GPL-2.0-only
/* The findings as one page, with every view. */
#pragma once

#include <stdio.h>

#include "ui/format/document.h"
#include "util/view/findings.h"
#include "util/view/patch_query.h"

/* The first @top findings are shown in full. @documents, which may be NULL, follow them. */
void findings_write_html(FILE *out, const struct findings *findings,
			 const struct patch_query *patches, const struct document_list *documents,
			 size_t top);
