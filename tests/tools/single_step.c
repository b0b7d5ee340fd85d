// SPDX-License-Identifier: GPL-2.0-only
/*
 * single_step WINDOWS COMMAND...
 *
 * Stops the command at random moments and single-steps it. At each step the software sampler's
 * rule is applied to the registers, and every address that it would write is compared with what
 * that instruction really used, before or afterwards. Prints the counts as JSON. x86-64 only.
 */
#include <Zydis/Zydis.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "arch/x86/instruction.h"
#include "tests/support/live_process.h"
#include "util/record/soft/resolve/attribution.h"
#include "util/record/soft/resolve/live_memory.h"

#ifdef __x86_64__

enum {
	WINDOW_STEPS = 96,
	MAX_PAUSE_US = 600,
};

struct moment {
	uint64_t ip, addrs[2]; /* the truth */
	int ordinal; /* the rounds of a string instruction share one */
	struct accesses found;
};

struct score {
	uint64_t samples, charged, with_address;
	uint64_t checked[2], wrong[2]; /* behind the IP or at it; ahead of it */
};

/* The truth comes from Zydis and the real registers, with none of our formulas. */
static void note_true_addresses(pid_t pid, const struct user_regs_struct *regs, struct moment *out)
{
	const uint64_t by_encoding[] = { regs->rax, regs->rcx, regs->rdx, regs->rbx,
					 regs->rsp, regs->rbp, regs->rsi, regs->rdi,
					 regs->r8,  regs->r9,  regs->r10, regs->r11,
					 regs->r12, regs->r13, regs->r14, regs->r15 };
	ZydisRegisterContext context = { 0 };
	ZydisDisassembledInstruction found;
	uint8_t bytes[INSTRUCTION_MAX_SIZE];
	size_t size = live_memory_read(pid, regs->rip, bytes, sizeof(bytes)), count = 0;

	for (size_t i = 0; i < COUNT_OF(by_encoding); i++) {
		context.values[ZYDIS_REGISTER_RAX + i] = by_encoding[i];
		context.values[ZYDIS_REGISTER_EAX + i] = (uint32_t)by_encoding[i];
	}
	if (!ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, regs->rip, bytes, size,
						&found)))
		return;
	for (unsigned i = 0; i < found.info.operand_count && count < 2; i++) {
		const ZydisDecodedOperand *operand = &found.operands[i];
		ZyanU64 addr;

		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
		    !ZYAN_SUCCESS(ZydisCalcAbsoluteAddressEx(&found.info, operand, regs->rip,
							     &context, &addr)))
			continue;
		bool pushes = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
			      operand->mem.base == ZYDIS_REGISTER_RSP &&
			      (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);

		out->addrs[count++] =
			addr - (pushes ? 8 : 0) +
			(operand->mem.segment == ZYDIS_REGISTER_FS ? regs->fs_base : 0);
	}
}

static void observe(struct resolver *resolver, pid_t pid, struct moment *out)
{
	struct user_regs_struct regs;
	uint8_t stack[STACK_COPY_BYTES];

	ptrace(PTRACE_GETREGS, pid, NULL, &regs);
	struct snapshot snapshot = {
		.pid = pid,
		.tid = pid,
		.ip = regs.rip,
		.registers = { 0xffff,
			       { regs.rax, regs.rdx, regs.rcx, regs.rbx, regs.rsi, regs.rdi,
				 regs.rbp, regs.rsp, regs.r8, regs.r9, regs.r10, regs.r11, regs.r12,
				 regs.r13, regs.r14, regs.r15 } },
		.stack = cursor_of(stack, live_memory_read(pid, regs.rsp, stack, sizeof(stack)),
				   false),
	};

	*out = (struct moment){ .ip = regs.rip };
	note_true_addresses(pid, &regs, out);
	resolver_find(resolver, &snapshot, ARRIVAL_UNKNOWN, &out->found);
}

static bool is_right(const struct moment *window, const struct moment *now,
		     const struct access *access)
{
	const struct moment *then = access->distance ? window : now;

	while (then->ordinal != now->ordinal + access->distance)
		then++;
	return then->ip == access->ip &&
	       (then->addrs[0] == access->addr || then->addrs[1] == access->addr);
}

static void score_moment(const struct moment *window, const struct moment *now, struct score *score)
{
	const struct access *charged = attribution_charge(&now->found);
	bool any = false;

	for (size_t i = 0; i < now->found.count; i++) {
		const struct access *access = &now->found.items[i];

		if (access != charged && !attribution_is_evidence(&now->found, access, charged))
			continue;
		any = true;
		score->checked[access->distance > 0]++;
		if (is_right(window, now, access))
			continue;
		score->wrong[access->distance > 0]++;
		fprintf(stderr, "at %#" PRIx64 ": wrong about %#" PRIx64 "\n", now->ip, access->ip);
	}
	score->samples++;
	score->charged += !!charged;
	score->with_address += any;
}

static bool resume_until_stopped(pid_t pid, enum __ptrace_request how)
{
	int status;

	ptrace(how, pid, NULL, NULL);
	if (how == PTRACE_CONT) {
		usleep(random() % MAX_PAUSE_US);
		tgkill(pid, pid, SIGSTOP);
	}
	return waitpid(pid, &status, 0) == pid && WIFSTOPPED(status);
}

static bool score_window(struct resolver *resolver, pid_t pid, struct score *score)
{
	static struct moment window[WINDOW_STEPS];

	live_process_map(resolver, pid);
	thread_pointers_forget(&resolver->thread_pointers, pid);
	for (int i = 0; i < WINDOW_STEPS; i++) {
		if (!resume_until_stopped(pid, PTRACE_SINGLESTEP))
			return false;
		observe(resolver, pid, &window[i]);
		window[i].ordinal =
			i ? window[i - 1].ordinal + (window[i].ip != window[i - 1].ip) : 0;
	}
	for (int i = 0; i < WINDOW_STEPS; i++)
		if (window[i].ordinal >= BLOCK_BEFORE &&
		    window[i].ordinal + BLOCK_AFTER <= window[WINDOW_STEPS - 1].ordinal)
			score_moment(window, &window[i], score);
	return true;
}

static pid_t start_stopped(char **command)
{
	pid_t pid = fork();

	if (!pid) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			execvp(command[0], command);
		perror(command[0]);
		_exit(1);
	}
	waitpid(pid, NULL, 0);
	return pid;
}

int main(int argc, char **argv)
{
	struct resolver resolver = { .set = &x86_instruction_set };
	struct score score = { 0 };

	if (argc < 3)
		return 2;
	pid_t pid = start_stopped(argv + 2);
	long left = strtol(argv[1], NULL, 10);

	while (left && resume_until_stopped(pid, PTRACE_CONT) &&
	       score_window(&resolver, pid, &score))
		left--;
	if (!left)
		kill(pid, SIGKILL);
	printf("{\"samples\": %" PRIu64 ", \"charged\": %" PRIu64 ", \"with_address\": %" PRIu64
	       ", \"behind\": %" PRIu64 ", \"behind_wrong\": %" PRIu64 ", \"ahead\": %" PRIu64
	       ", \"ahead_wrong\": %" PRIu64 "}\n",
	       score.samples, score.charged, score.with_address, score.checked[0], score.wrong[0],
	       score.checked[1], score.wrong[1]);
	resolver_fini(&resolver);
	return 0;
}

#else

int main(void)
{
	fputs("single_step runs on x86-64 only\n", stderr);
	return 1;
}

#endif
