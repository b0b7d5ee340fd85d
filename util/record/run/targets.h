// SPDX-License-Identifier: GPL-2.0-only
/* The tasks, or the cgroup, on which events are opened. */
#pragma once

#include "util/record/request.h"

struct targets {
	/* The sampled threads first; then their siblings, which are followed for their mappings. */
	ARRAY(int32_t) threads;
	size_t sampled_count;
	struct id_set processes; /* that ran before the recording */
	int cgroup_fd; /* 0 for none */
};

/* @command_pid is 0 if there is no command. */
bool targets_find(struct targets *targets, const struct record_request *request,
		  int32_t command_pid, struct error *err);
void targets_fini(struct targets *targets);
