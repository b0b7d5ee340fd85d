// SPDX-License-Identifier: GPL-2.0-only
/* One finding as a card, whose id is "line-" and its rank. */
#pragma once

#include <stdio.h>

#include "util/view/findings.h"

void html_finding(FILE *out, const struct findings *findings, size_t line);
