// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/ptrace/cpu.h"

#ifdef __x86_64__

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/reg.h>
#include <sys/user.h>

enum {
	CODE_SEGMENT_32 = 0x23,
	CALL_INSTRUCTION_BYTES = 2,
	DEBUG_STATUS = 6,
	DEBUG_CONTROL = 7,
};

const struct cpu_traits cpu_traits = { .elf_machine = EM_X86_64 };

static const uint8_t argument_words[CALL_ARGUMENTS] = { RDI, RSI, RDX, R10, R8, R9 };

bool cpu_read(int32_t tid, struct cpu_state *state)
{
	_Static_assert(sizeof(state->words) >= sizeof(struct user_regs_struct), "they all fit");

	*state = (struct cpu_state){ 0 };
	if (ptrace(PTRACE_GETREGS, tid, NULL, state->words))
		return false;
	state->ip = state->words[RIP];
	state->stack_pointer = state->words[RSP];
	state->frame_pointer = state->words[RBP];
	state->is_32_bit = state->words[CS] == CODE_SEGMENT_32;
	state->in_call = (int64_t)state->words[ORIG_RAX] >= 0;
	return true;
}

uint64_t cpu_sampled_register(const struct cpu_state *state, unsigned number)
{
	/* In the order of enum perf_event_x86_regs. */
	static const uint8_t words[] = { RAX, RBX,    RCX, RDX, RSI, RDI, RBP, RSP,
					 RIP, EFLAGS, CS,  SS,	DS,  ES,  FS,  GS,
					 R8,  R9,     R10, R11, R12, R13, R14, R15 };

	return number < COUNT_OF(words) ? state->words[words[number]] : 0;
}

bool cpu_returning_call(int32_t tid UNUSED, const struct cpu_state *state, struct system_call *call)
{
	call->number = state->is_32_bit ? FOREIGN_CALL : (long)state->words[ORIG_RAX];
	for (size_t i = 0; i < CALL_ARGUMENTS; i++)
		call->arguments[i] = state->words[argument_words[i]];
	return state->in_call;
}

int64_t cpu_call_result(const struct cpu_state *state)
{
	return state->is_32_bit ? (int32_t)state->words[RAX] : (int64_t)state->words[RAX];
}

bool cpu_return_from_call(int32_t tid, const struct cpu_state *returning, int64_t result)
{
	struct cpu_state state = *returning;

	state.words[RAX] = result;
	return !ptrace(PTRACE_SETREGS, tid, NULL, state.words);
}

bool cpu_make_call(int32_t tid, const struct cpu_state *returning, const struct system_call *call)
{
	struct cpu_state state = *returning;

	state.words[RIP] -= CALL_INSTRUCTION_BYTES;
	state.words[RAX] =
		call->number == FOREIGN_CALL ? state.words[ORIG_RAX] : (uint64_t)call->number;
	for (size_t i = 0; i < CALL_ARGUMENTS; i++)
		state.words[argument_words[i]] = call->arguments[i];
	return !ptrace(PTRACE_SETREGS, tid, NULL, state.words);
}

static void *debug_register(unsigned number)
{
	return ptrace_word(offsetof(struct user, u_debugreg) + number * sizeof(uint64_t));
}

/* DR7 has an enable bit for each slot, and from bit 16 on, two bits for its kind and its length. */
static uint64_t control_bits(const struct watch *watch, unsigned slot)
{
	static const uint8_t kinds[] = {
		[WATCH_INSTRUCTION] = 0, [WATCH_WRITES] = 1, [WATCH_ACCESSES] = 3
	};
	static const uint8_t lengths[] = { [1] = 0, [2] = 1, [4] = 3, [8] = 2 };
	uint64_t length = watch->kind == WATCH_INSTRUCTION ? 0 : lengths[watch->slot_bytes];

	return 1u << 2 * slot | (kinds[watch->kind] | length << 2) << (16 + 4 * slot);
}

bool cpu_set_debug_slots(int32_t tid, const struct watch *watch, unsigned enabled)
{
	uint64_t control = 0;

	for (unsigned slot = 0; slot < SLOTS_PER_THREAD; slot++) {
		if (!(enabled >> slot & 1))
			continue;
		if (ptrace(PTRACE_POKEUSER, tid, debug_register(slot),
			   ptrace_word(watch_slot_address(watch, slot))))
			return false;
		control |= control_bits(watch, slot);
	}
	return !ptrace(PTRACE_POKEUSER, tid, debug_register(DEBUG_CONTROL), ptrace_word(control));
}

unsigned cpu_hit_slots(int32_t tid, const struct watch *watch, const siginfo_t *trap UNUSED)
{
	return ptrace(PTRACE_PEEKUSER, tid, debug_register(DEBUG_STATUS), NULL) &
	       low_bits_mask(watch->slots);
}

#endif
