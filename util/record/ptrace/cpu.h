// SPDX-License-Identifier: GPL-2.0-only
/*
 * The registers of a thread in a ptrace stop, its debug registers included. There is one
 * implementation for each kind of host. Any call fails once the thread has been killed.
 */
#pragma once

#include <signal.h>

#include "util/record/soft/watch/burst.h"

enum {
	CALL_ARGUMENTS = 6,
	FOREIGN_CALL = -1, /* the number of any call of a 32-bit program */
};

struct cpu_traits {
	uint16_t elf_machine; /* EM_NONE where there is no implementation */
	/* A debug register traps before the instruction, and again until it is stepped over. */
	bool steps_over_hits;
	/* A return from a signal handler looks like the end of the call that it had interrupted. */
	bool hides_sigreturn;
};

extern const struct cpu_traits cpu_traits;

struct cpu_state {
	uint64_t words[34]; /* in the host's own layout */
	uint64_t ip, stack_pointer, frame_pointer; /* copies, for reading */
	bool is_32_bit;
	bool in_call; /* it was in a system call, and not running its own code */
};

bool cpu_read(int32_t tid, struct cpu_state *state);

/* The register that perf_event_attr.sample_regs_user gives the bit @number. */
uint64_t cpu_sampled_register(const struct cpu_state *state, unsigned number);

struct system_call {
	long number;
	uint64_t arguments[CALL_ARGUMENTS];
};

/* The call from which the thread is returning. False if there is none, or it cannot be told. */
bool cpu_returning_call(int32_t tid, const struct cpu_state *state, struct system_call *call);
int64_t cpu_call_result(const struct cpu_state *state);

/* Both put the thread back into @returning: to return @result, or to make @call from there. */
bool cpu_return_from_call(int32_t tid, const struct cpu_state *returning, int64_t result);
bool cpu_make_call(int32_t tid, const struct cpu_state *returning, const struct system_call *call);

/* Sets the slots of @watch that have a bit in @enabled, and clears the others. Sets errno. */
bool cpu_set_debug_slots(int32_t tid, const struct watch *watch, unsigned enabled);

/* A bit for each slot of @watch that caused the SIGTRAP @trap. */
unsigned cpu_hit_slots(int32_t tid, const struct watch *watch, const siginfo_t *trap);

/* ptrace() takes most of its numbers as pointers. */
static inline void *ptrace_word(uint64_t number)
{
	return (void *)(uintptr_t)number; /* NOLINT(performance-no-int-to-ptr) */
}
