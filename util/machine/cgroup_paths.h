// SPDX-License-Identifier: GPL-2.0-only
/* The paths of the cgroups that `perf record --all-cgroups` saw. Zeroed is empty. */
#pragma once

#include "util/machine/machine.h"

struct cgroup_paths {
	struct hash_table by_id;
	struct arena texts;
};

/* Reads the file only if that has CGROUP records. */
bool cgroup_paths_load(struct cgroup_paths *paths, const struct perfdata *file,
		       const struct index *index, struct error *err);

/* NULL if no record names @id. */
const char *cgroup_paths_find(const struct cgroup_paths *paths, uint64_t id);

void cgroup_paths_fini(struct cgroup_paths *paths);
