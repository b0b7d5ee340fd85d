// SPDX-License-Identifier: GPL-2.0-only
/* Adds the kmem tracepoints to a recording's plan. */
#pragma once

#include "util/record/plan.h"

/* They watch whole CPUs, since any task or interrupt may free an object. */
bool slab_plan_add(struct plan *plan, struct error *err);
