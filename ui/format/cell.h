// SPDX-License-Identifier: GPL-2.0-only
/* A table's cell as people read and order it. */
#pragma once

#include "util/view/table.h"

/* Raw text, which may lie in @arena; "-" for the unknown. */
const char *cell_format(struct cell cell, struct arena *arena);

/* Ascending, with the unknown first. */
int cell_compare(struct cell a, struct cell b);
