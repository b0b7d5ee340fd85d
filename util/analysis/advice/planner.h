// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the smallest change of layout that ends a finding's false sharing and starts none. */
#pragma once

#include "util/analysis/advice/layout_replay.h"

/*
 * Fills the changes of @plan, whose line size is set. There is at least one: CHANGE_UNNAMED, alone,
 * if no plan could be made or none passed the replay.
 */
void plan_layout(struct layout_plan *plan, const struct advised_line *lines, size_t count,
		 struct access_log *log, struct arena *arena);
