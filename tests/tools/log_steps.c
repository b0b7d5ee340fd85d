// SPDX-License-Identifier: GPL-2.0-only
/*
 * log_steps FILE COMMAND...
 *
 * Single-steps a command of one thread from its first instruction to its exit. FILE gets a struct
 * entry before each step. One with an ip of 0 is followed by the text of /proc/PID/maps, as it is
 * at the start and after each system call. x86-64 only.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__

struct entry {
	uint64_t ip;
	uint64_t value; /* the word on top of the stack; or the size of the text */
	uint64_t code; /* the bytes at @ip; or whether the text follows an exec */
};

static void log_maps(FILE *log, pid_t pid, bool after_exec)
{
	static char text[1 << 18];
	char path[64];
	size_t size = 0;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	int fd = open(path, O_RDONLY);

	for (ssize_t got; (got = read(fd, text + size, sizeof(text) - size)) > 0;)
		size += got;
	close(fd);
	fwrite(&(struct entry){ 0, size, after_exec }, sizeof(struct entry), 1, log);
	fwrite(text, 1, size, log);
}

/* False when the command has ended. */
static bool step(pid_t pid, int *status)
{
	if (ptrace(PTRACE_SINGLESTEP, pid, 0, 0) || waitpid(pid, status, 0) != pid)
		err(1, "cannot step");
	if (WIFSTOPPED(*status) && WSTOPSIG(*status) != SIGTRAP)
		errx(1, "the command got signal %d", WSTOPSIG(*status));
	return WIFSTOPPED(*status);
}

static void log_run(FILE *log, pid_t pid)
{
	const uint16_t system_call = 0x050f;
	struct user_regs_struct regs;
	int status;

	log_maps(log, pid, true);
	while (!ptrace(PTRACE_GETREGS, pid, 0, &regs)) {
		struct entry entry = { regs.rip, ptrace(PTRACE_PEEKDATA, pid, regs.rsp, 0),
				       ptrace(PTRACE_PEEKTEXT, pid, regs.rip, 0) };

		fwrite(&entry, sizeof(entry), 1, log);
		if (!step(pid, &status))
			return;
		bool is_exec = status >> 16 == PTRACE_EVENT_EXEC;

		/* That stop is inside the system call, and one more step leaves it. */
		if (is_exec && !step(pid, &status))
			return;
		if ((uint16_t)entry.code == system_call)
			log_maps(log, pid, is_exec);
	}
	err(1, "cannot read the registers");
}

/* The two processes only take turns, and waking another CPU would take most of the time. */
static void keep_to_one_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
}

int main(int argc, char **argv)
{
	FILE *log = argc > 2 ? fopen(argv[1], "we") : NULL;
	int status;

	if (!log)
		errx(2, "usage: log_steps FILE COMMAND...");
	keep_to_one_cpu();
	pid_t pid = fork();

	if (!pid) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		execvp(argv[2], argv + 2);
		err(127, "%s", argv[2]);
	}
	if (waitpid(pid, &status, 0) != pid ||
	    ptrace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL))
		errx(1, "cannot trace %s", argv[2]);
	log_run(log, pid);
	return fclose(log) != 0;
}

#else

int main(void)
{
	errx(2, "x86-64 only");
}

#endif
