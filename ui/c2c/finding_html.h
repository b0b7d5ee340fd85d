// SPDX-License-Identifier: GPL-2.0-only
/* One finding as a card, whose id is "finding-" and its number. */
#pragma once

#include <stdio.h>

#include "util/view/findings.h"
#include "util/view/patch_query.h"

/* @position is in the list of findings. */
void html_finding(FILE *out, const struct findings *findings, const struct patch_query *patches,
		  size_t position);

/* What the page opens with: the first finding, its fix, and how far to trust the report. */
void html_conclusion(FILE *out, const struct findings *findings);
