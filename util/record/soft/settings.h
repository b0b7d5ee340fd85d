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
	double budget; /* see duty_cycle.h */
	/* For how long taking a tick holds a thread up, besides the recorder's own work. */
	uint64_t (*tick_cost_ns)(void *source, struct run *run, size_t timer_event);
	void *source;
	bool watchpoints;
	bool unwinds_chains; /* --call-graph dwarf */
	size_t timer_event, events[ROLE_COUNT]; /* positions in the plan */
};
