// SPDX-License-Identifier: GPL-2.0-only
/*
 * deny CALLS COMMAND [ARG...]
 *
 * Runs a command as a container would whose seccomp profile makes some calls fail with EPERM.
 * CALLS holds "perf", "ptrace" or both.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool deny(unsigned number)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
	};

	return !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		      &(struct sock_fprog){ sizeof(steps) / sizeof(*steps), steps });
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fputs("usage: deny CALLS COMMAND [ARG...]\n", stderr);
		return 2;
	}
	if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	    (!strstr(argv[1], "perf") || deny(SYS_perf_event_open)) &&
	    (!strstr(argv[1], "ptrace") || deny(SYS_ptrace)))
		execvp(argv[2], argv + 2);
	perror("deny");
	return 126;
}
