// SPDX-License-Identifier: GPL-2.0-only
/* A CSV row for each access of the first @top lines, in memory that does not grow with them. */
#pragma once

#include <stdio.h>

#include "util/view/findings.h"

void accesses_write_csv(FILE *out, const struct findings *findings, size_t top);
