// SPDX-License-Identifier: GPL-2.0-only
/* Any other host, where the ptrace sampler says that it cannot be used, and calls none of this. */
#include "util/record/ptrace/cpu.h"

#if !defined(__x86_64__) && !defined(__aarch64__)

#include <elf.h>

const struct cpu_traits cpu_traits = { .elf_machine = EM_NONE };

bool cpu_read(int32_t tid UNUSED, struct cpu_state *state UNUSED)
{
	return false;
}

uint64_t cpu_sampled_register(const struct cpu_state *state UNUSED, unsigned number UNUSED)
{
	return 0;
}

bool cpu_returning_call(int32_t tid UNUSED, const struct cpu_state *state UNUSED,
			struct system_call *call UNUSED)
{
	return false;
}

int64_t cpu_call_result(const struct cpu_state *state UNUSED)
{
	return 0;
}

bool cpu_return_from_call(int32_t tid UNUSED, const struct cpu_state *returning UNUSED,
			  int64_t result UNUSED)
{
	return false;
}

bool cpu_make_call(int32_t tid UNUSED, const struct cpu_state *returning UNUSED,
		   const struct system_call *call UNUSED)
{
	return false;
}

bool cpu_set_debug_slots(int32_t tid UNUSED, const struct watch *watch UNUSED,
			 unsigned enabled UNUSED)
{
	return false;
}

unsigned cpu_hit_slots(int32_t tid UNUSED, const struct watch *watch UNUSED,
		       const siginfo_t *trap UNUSED)
{
	return 0;
}

#endif
