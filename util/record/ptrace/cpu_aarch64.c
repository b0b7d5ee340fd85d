// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/ptrace/cpu.h"

#ifdef __aarch64__

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
/* This must follow the C library's header. */
#include <asm/ptrace.h>

#include "util/record/soft/resolve/live_memory.h"

/* The words are X0 to X30, SP, PC and PSTATE, which is also the order in perf's samples. */
enum {
	CALL_NUMBER = 8,
	FRAME_POINTER = 29,
	STACK_POINTER = 31,
	PROGRAM_COUNTER = 32,
	PROGRAM_COUNTER_32 = 15,
	INSTRUCTION_BYTES = 4,
};

static const uint32_t svc_instruction = 0xd4000001;

const struct cpu_traits cpu_traits = {
	.elf_machine = EM_AARCH64,
	.steps_over_hits = true,
	.hides_sigreturn = true,
};

/* Returns how many bytes the set has, or 0. */
static size_t get_set(int32_t tid, unsigned kind, void *bytes, size_t size)
{
	struct iovec set = { bytes, size };

	return ptrace(PTRACE_GETREGSET, tid, ptrace_word(kind), &set) ? 0 : set.iov_len;
}

static bool put_set(int32_t tid, unsigned kind, void *bytes, size_t size)
{
	return !ptrace(PTRACE_SETREGSET, tid, ptrace_word(kind), &(struct iovec){ bytes, size });
}

static bool is_svc(int32_t tid, uint64_t addr)
{
	uint32_t instruction = 0;

	live_memory_read(tid, addr, &instruction, sizeof(instruction));
	return instruction == svc_instruction;
}

/*
 * The kernel forgets the system call before it stops the thread, so the code must tell. The PC is
 * after the SVC, or on it if the kernel is going to restart the call.
 */
bool cpu_read(int32_t tid, struct cpu_state *state)
{
	*state = (struct cpu_state){ 0 };
	size_t size = get_set(tid, NT_PRSTATUS, state->words, sizeof(state->words));

	state->is_32_bit = size < sizeof(state->words);
	if (state->is_32_bit) {
		state->ip =
			load_u32((uint8_t *)state->words + PROGRAM_COUNTER_32 * sizeof(uint32_t));
		return size;
	}
	state->ip = state->words[PROGRAM_COUNTER];
	state->stack_pointer = state->words[STACK_POINTER];
	state->frame_pointer = state->words[FRAME_POINTER];
	state->in_call = is_svc(tid, state->ip - INSTRUCTION_BYTES) || is_svc(tid, state->ip);
	return true;
}

uint64_t cpu_sampled_register(const struct cpu_state *state, unsigned number)
{
	return number <= PROGRAM_COUNTER ? state->words[number] : 0;
}

/*
 * The result has replaced the first argument in X0, and no register set has the kernel's copy.
 * PTRACE_GET_SYSCALL_INFO shows it, but only at some kinds of stop, which it tells by their
 * siginfo. So the stop is labelled as one of those for a moment. (Restoring the call's number, to
 * read /proc/TID/syscall, would not do: recent kernels then overwrite their copy with X0.)
 */
static bool read_first_argument(int32_t tid, uint64_t *argument)
{
	siginfo_t real,
		label = { .si_signo = SIGTRAP, .si_code = SIGTRAP | PTRACE_EVENT_SECCOMP << 8 };
	struct __ptrace_syscall_info call = { 0 };

	if (ptrace(PTRACE_GETSIGINFO, tid, NULL, &real) ||
	    ptrace(PTRACE_SETSIGINFO, tid, NULL, &label))
		return false;
	ptrace(PTRACE_GET_SYSCALL_INFO, tid, ptrace_word(sizeof(call)), &call);
	ptrace(PTRACE_SETSIGINFO, tid, NULL, &real);
	*argument = call.seccomp.args[0];
	return call.op == PTRACE_SYSCALL_INFO_SECCOMP;
}

bool cpu_returning_call(int32_t tid, const struct cpu_state *state, struct system_call *call)
{
	call->number = (int)state->words[CALL_NUMBER];
	memcpy(call->arguments, state->words, sizeof(call->arguments));
	return state->in_call && call->number >= 0 && is_svc(tid, state->ip - INSTRUCTION_BYTES) &&
	       read_first_argument(tid, &call->arguments[0]);
}

int64_t cpu_call_result(const struct cpu_state *state)
{
	return state->words[0];
}

bool cpu_return_from_call(int32_t tid, const struct cpu_state *returning, int64_t result)
{
	struct cpu_state state = *returning;

	state.words[0] = result;
	return put_set(tid, NT_PRSTATUS, state.words, sizeof(state.words));
}

bool cpu_make_call(int32_t tid, const struct cpu_state *returning, const struct system_call *call)
{
	struct cpu_state state = *returning;

	state.words[PROGRAM_COUNTER] -= INSTRUCTION_BYTES;
	state.words[CALL_NUMBER] = call->number;
	memcpy(state.words, call->arguments, sizeof(call->arguments));
	return put_set(tid, NT_PRSTATUS, state.words, sizeof(state.words));
}

/* As in DBGWCR: enable, privilege (user code), loads and stores, and a bit for each byte. */
static uint32_t control_bits(const struct watch *watch, bool enabled)
{
	static const uint8_t kinds[] = {
		[WATCH_INSTRUCTION] = 0, [WATCH_WRITES] = 2, [WATCH_ACCESSES] = 3
	};
	unsigned bytes = watch->kind == WATCH_INSTRUCTION ? INSTRUCTION_BYTES : watch->slot_bytes;

	return enabled | 2 << 1 | kinds[watch->kind] << 3 | low_bits_mask(bytes) << 5;
}

/*
 * The kernel takes each slot's address before its control bits, and checks the new address against
 * the old length. So a slot is cleared by making it narrow and disabled, at an aligned address.
 */
bool cpu_set_debug_slots(int32_t tid, const struct watch *watch, unsigned enabled)
{
	unsigned kind = watch->kind == WATCH_INSTRUCTION ? NT_ARM_HW_BREAK : NT_ARM_HW_WATCH;
	struct user_hwdebug_state debug = { 0 };

	if (!get_set(tid, kind, &debug, offsetof(struct user_hwdebug_state, dbg_regs)))
		return false;
	unsigned slots = MIN(watch->slots, debug.dbg_info & 0xff);
	struct watch cleared = { .slot_bytes = 1, .kind = watch->kind };

	for (unsigned slot = 0; slot < slots; slot++) {
		bool on = enabled >> slot & 1;

		debug.dbg_regs[slot].addr =
			on ? watch_slot_address(watch, slot) : watch->addr & ~UINT64_C(7);
		debug.dbg_regs[slot].ctrl = control_bits(on ? watch : &cleared, on);
	}
	return slots && put_set(tid, kind, &debug,
				offsetof(struct user_hwdebug_state, dbg_regs) +
					slots * sizeof(*debug.dbg_regs));
}

/* The address may be anywhere in the access, and so outside the slots: the nearest one is meant. */
unsigned cpu_hit_slots(int32_t tid UNUSED, const struct watch *watch, const siginfo_t *trap)
{
	uint64_t addr = (uintptr_t)trap->si_addr & low_bits_mask(56);
	uint64_t slot = addr > watch->addr ? (addr - watch->addr) / watch->slot_bytes : 0;

	return 1u << MIN(slot, watch->slots - 1);
}

#endif
