// SPDX-License-Identifier: GPL-2.0-only
/*
 * One thread's part in a burst of watchpoints, through its debug registers. A hit raises SIGTRAP,
 * which kills the program if no tracer takes it. So the tracer must not leave an armed thread.
 *
 * An armed thread is disarmed at its next system call or signal. It thus never sleeps, forks or
 * changes its signal mask while armed, and disarming it never interrupts a call.
 */
#pragma once

#include "util/record/ptrace/cpu.h"

/* Zeroed is disarmed. While armed, resume the thread with PTRACE_SYSCALL, or step it. */
struct debug_slots {
	bool armed;
	bool stepping; /* over the instruction of a hit, with the registers off */
	struct watch watch;
	uint8_t hits[SLOTS_PER_THREAD];
	uint64_t signal_mask; /* the program's own */
};

/* The thread is stopped in its own code. Sets errno, to 0 if it is the thread that is unfit. */
bool debug_slots_arm(struct debug_slots *slots, const struct watch *watch);

enum trap_cause {
	TRAP_OF_PROGRAM, /* to be delivered */
	TRAP_OF_HIT,
	TRAP_OF_STEP,
};

/* At the delivery of a SIGTRAP. For a hit, @addr becomes its slot's. May disarm. */
enum trap_cause debug_slots_take_trap(struct debug_slots *slots, uint64_t *addr);

/* Does nothing while a hit has yet to be delivered: the thread stops again for that. */
void debug_slots_disarm(struct debug_slots *slots);
