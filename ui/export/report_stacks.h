// SPDX-License-Identifier: GPL-2.0-only
/* The reports as stack profiles. */
#pragma once

#include "ui/export/stack_profile.h"
#include "util/view/mem_view.h"

/* The accesses to the first @top lines. */
void findings_as_stacks(struct stack_profile *profile, const struct findings *findings, size_t top);

/* The columns that a mem_view must start with. Each further one becomes a label. */
#define MEM_STACK_FIELDS "overhead,sample"
#define MEM_STACK_KEYS "symbol,srcline,dso"

void mem_view_as_stacks(struct stack_profile *profile, const struct mem_view *view);
