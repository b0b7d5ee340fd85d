// SPDX-License-Identifier: GPL-2.0-only
/* Finishes a system call that was cut short only because its thread is traced. */
#pragma once

#include "util/record/ptrace/cpu.h"

enum repair_phase {
	REPAIR_NONE,
	REPAIR_REWOUND, /* the thread is about to make the call again */
	REPAIR_IN_CALL,
	REPAIR_SUSPENDED, /* until the next call, after job control, which does cut calls short */
};

/* One for each thread. Zeroed is idle. Unless it is idle, resume the thread with PTRACE_SYSCALL. */
struct call_repair {
	enum repair_phase phase;
	struct cpu_state returning; /* from the program's own call */
	struct system_call call;
	uint64_t transferred; /* bytes so far; 0 for a call that waits */
	uint64_t deadline_ns; /* at which to interrupt the thread, so that the call times out; or 0
			       */
	/* The call that the last signal met, until its handler has returned. */
	struct {
		uint64_t ip, stack_pointer, first_argument;
	} signalled;
};

/*
 * At a stop that the thread would not have made untraced. If it was asleep, it fell asleep no later
 * than @active_ns.
 */
void call_repair_at_trap(struct call_repair *repair, int32_t tid, const struct cpu_state *state,
			 uint64_t active_ns);

/* At the delivery of the signal @number. */
void call_repair_at_signal(struct call_repair *repair, int32_t tid, int number, uint64_t active_ns);

void call_repair_at_group_stop(struct call_repair *repair, int32_t tid);

/* At the entry to a system call or the exit from it. */
void call_repair_at_call(struct call_repair *repair, int32_t tid);

static inline bool call_repair_is_under_way(const struct call_repair *repair)
{
	return repair->phase == REPAIR_REWOUND || repair->phase == REPAIR_IN_CALL;
}

/* Whether the registers differ from the program's, so that the tracer must not leave. */
static inline bool call_repair_binds_tracer(const struct call_repair *repair)
{
	return call_repair_is_under_way(repair) && repair->transferred;
}
