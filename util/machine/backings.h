// SPDX-License-Identifier: GPL-2.0-only
/* The distinct files and kinds of memory that a recording maps. Zeroed is empty. */
#pragma once

#include "util/base/intern.h"
#include "util/machine/mapping.h"

struct backings {
	struct hash_table by_identity; /* in the order of their ids */
	struct hash_table memories;
	struct hash_table build_ids;
	struct intern paths;
};

/* Tells the build ids that the recording lists by path. Call it before the first lookup. */
void backings_learn_build_ids(struct backings *backings, const struct features *features);

/* The one backing with the path, device, inode and build id of @described. Fills in the rest. */
const struct backing *backings_intern(struct backings *backings, const struct backing *described);

const struct backing *backings_get(const struct backings *backings, uint32_t id);

void backings_fini(struct backings *backings);
