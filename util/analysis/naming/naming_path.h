// SPDX-License-Identifier: GPL-2.0-only
/* Spells the way from an object to one of its members: "worker_stats[0].hits". */
#pragma once

#include "util/analysis/naming/naming_objects.h"
#include "util/symbol/types/type_walk.h"

/* Its variable's name, else its type's. */
const char *part_root(const struct object_part *part);

/* The first @steps of @leaf. @open_step, counted from 1, is an array of unknown index; or 0. */
void part_path_append(struct buffer *out, const struct object_part *part,
		      const struct type_leaf *leaf, size_t steps, size_t open_step);
const char *part_path(struct arena *arena, const struct object_part *part,
		      const struct type_leaf *leaf, size_t steps);
