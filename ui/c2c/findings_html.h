// SPDX-License-Identifier: GPL-2.0-only
/* The findings as one page, with every view. */
#pragma once

#include <stdio.h>

#include "util/view/findings.h"
#include "util/view/patch_query.h"

/* The first @top lines are shown in full. */
void findings_write_html(FILE *out, const struct findings *findings, const struct patch_query *patches, size_t top);
