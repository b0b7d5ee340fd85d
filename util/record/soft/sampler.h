// SPDX-License-Identifier: GPL-2.0-only
/* Turns the timer's samples into memory samples while the program runs. */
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
	size_t timer_event, events[ROLE_COUNT]; /* positions in the plan */
};

struct run_hook sampler_hook(const struct sampler_settings *settings);
