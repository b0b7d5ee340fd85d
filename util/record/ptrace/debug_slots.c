// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/ptrace/debug_slots.h"

#include <assert.h>
#include <errno.h>
#include <sys/ptrace.h>

#include "util/record/describe/processes.h"

static bool exchange_mask(int request, int32_t tid, uint64_t *mask)
{
	return !ptrace(request, tid, ptrace_word(sizeof(*mask)), mask);
}

static unsigned slots_with_hits_left(const struct debug_slots *slots)
{
	unsigned enabled = 0;

	for (unsigned slot = 0; slot < slots->watch.slots; slot++)
		enabled |= (slots->hits[slot] < HITS_PER_SLOT) << slot;
	return enabled;
}

/*
 * If SIGTRAP is blocked or ignored when a hit raises it, the kernel unblocks it and resets its
 * action, before the tracer is asked. So it is unblocked for the burst, and a program that ignores
 * it is not watched.
 */
bool debug_slots_arm(struct debug_slots *slots, const struct watch *watch)
{
	uint64_t trap = signal_bit(SIGTRAP);
	struct task_status status;

	assert(!slots->armed && watch->slots <= SLOTS_PER_THREAD);
	*slots = (struct debug_slots){ .watch = *watch };
	if (!task_status_read(&status, watch->tid) ||
	    (status.ignored_signals | status.pending_signals) & trap ||
	    !exchange_mask(PTRACE_GETSIGMASK, watch->tid, &slots->signal_mask)) {
		errno = 0;
		return false;
	}
	if (!cpu_set_debug_slots(watch->tid, watch, slots_with_hits_left(slots))) {
		int cause = errno;

		cpu_set_debug_slots(watch->tid, watch, 0);
		errno = cause;
		return false;
	}
	if (slots->signal_mask & trap)
		exchange_mask(PTRACE_SETSIGMASK, watch->tid,
			      &(uint64_t){ slots->signal_mask & ~trap });
	slots->armed = true;
	return true;
}

static bool is_own_trap(const struct debug_slots *slots, const siginfo_t *signal)
{
	return signal->si_signo == SIGTRAP && (signal->si_code == TRAP_HWBKPT ||
					       (slots->stepping && signal->si_code == TRAP_TRACE));
}

static bool has_pending_trap(const struct debug_slots *slots)
{
	struct __ptrace_peeksiginfo_args range = { .nr = 1 };
	siginfo_t signal;

	for (; ptrace(PTRACE_PEEKSIGINFO, slots->watch.tid, &range, &signal) == 1; range.off++)
		if (is_own_trap(slots, &signal))
			return true;
	return false;
}

void debug_slots_disarm(struct debug_slots *slots)
{
	if (!slots->armed || has_pending_trap(slots))
		return;
	cpu_set_debug_slots(slots->watch.tid, &slots->watch, 0);
	if (slots->signal_mask & signal_bit(SIGTRAP))
		exchange_mask(PTRACE_SETSIGMASK, slots->watch.tid, &slots->signal_mask);
	slots->armed = slots->stepping = false;
}

/* A hit that names no enabled slot is charged to one that is, so that every burst ends. */
static uint64_t count_hit(struct debug_slots *slots, const siginfo_t *trap)
{
	unsigned enabled = slots_with_hits_left(slots);
	unsigned hit = cpu_hit_slots(slots->watch.tid, &slots->watch, trap) & enabled;

	assert(enabled);
	hit = hit ? hit : enabled & -enabled;
	for (unsigned slot = 0; slot < SLOTS_PER_THREAD; slot++)
		slots->hits[slot] += hit >> slot & 1;
	return watch_slot_address(&slots->watch, __builtin_ctz(hit));
}

enum trap_cause debug_slots_take_trap(struct debug_slots *slots, uint64_t *addr)
{
	int32_t tid = slots->watch.tid;
	siginfo_t trap;

	if (!slots->armed || ptrace(PTRACE_GETSIGINFO, tid, NULL, &trap) ||
	    !is_own_trap(slots, &trap))
		return TRAP_OF_PROGRAM;
	unsigned before = slots->stepping ? 0 : slots_with_hits_left(slots);
	bool is_hit = trap.si_code == TRAP_HWBKPT;

	if (is_hit)
		*addr = count_hit(slots, &trap);
	slots->stepping = is_hit && cpu_traits.steps_over_hits;
	unsigned after = slots->stepping ? 0 : slots_with_hits_left(slots);

	if (!slots_with_hits_left(slots))
		debug_slots_disarm(slots);
	else if (after != before)
		cpu_set_debug_slots(tid, &slots->watch, after);
	return is_hit ? TRAP_OF_HIT : TRAP_OF_STEP;
}
