// SPDX-License-Identifier: GPL-2.0-only
/* Tells the user how far to trust the findings, and why there are none. */
#pragma once

#include "util/analysis/contention/contention.h"

/* Adds to the recording's notes. */
void trust_add_notes(const struct contention *contention);

/* The reason and what to try. */
const char *trust_why_empty(const struct contention *contention, struct arena *arena);
