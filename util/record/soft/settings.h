// SPDX-License-Identifier: GPL-2.0-only
/* What the software sampler's plan decides for its run. */
#pragma once

#include "util/code/instruction.h"
#include "util/perfdata/extensions/soft_access.h"
#include "util/record/hook.h"
#include "util/record/request.h"

struct sampler_settings {
	const struct instruction_set *set;
	enum access_types types;
	uint64_t period_ns;
	bool watchpoints;
	bool unwinds_chains; /* --call-graph dwarf */
	size_t timer_event, events[ROLE_COUNT]; /* positions in the plan */
};
