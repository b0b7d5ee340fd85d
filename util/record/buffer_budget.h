// SPDX-License-Identifier: GPL-2.0-only
/* The sizes of a plan's rings, within what the user may lock in memory. */
#pragma once

#include "util/record/plan.h"

/* Sets plan->buffers, with a warning if they are smaller than wanted. */
bool buffer_budget_apply(struct plan *plan, struct error *err);

/* What those buffers lock on all CPUs together. */
uint64_t buffer_budget_total(const struct plan *plan);
