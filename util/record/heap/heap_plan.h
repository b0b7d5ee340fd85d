// SPDX-License-Identifier: GPL-2.0-only
/* Adds the tracking of allocations to a recording's plan. */
#pragma once

#include "util/record/plan.h"

/* Preloads the tracker into the command, and writes what it reports as EXTENSION_HEAP. */
bool heap_plan_add(struct plan *plan, struct error *err);
