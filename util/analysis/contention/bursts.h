// SPDX-License-Identifier: GPL-2.0-only
/* What the software sampler's bursts of watchpoints prove about a line. */
#pragma once

#include "util/analysis/contention/touches.h"

/*
 * How many hits show two CPUs using the line at once, each often enough for it to cost time; 0 if
 * that is not the rule. Other touches are passed over. Linear in @count.
 */
uint64_t bursts_proving_hits(const struct touch *touches, size_t count);
