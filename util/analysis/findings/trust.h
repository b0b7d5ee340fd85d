// SPDX-License-Identifier: GPL-2.0-only
/* Tells how far to trust a report: whether false sharing could have gone unseen, and why. */
#pragma once

#include "util/analysis/contention/contention.h"

/*
 * Fills the doubts, why_inconclusive and why_empty of @findings, whose list is complete, and adds
 * to the recording's notes. It may scan the recording.
 */
void trust_assess(struct findings *findings, struct contention *contention, struct arena *arena);
