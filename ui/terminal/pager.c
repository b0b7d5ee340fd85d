// SPDX-License-Identifier: GPL-2.0-only
#include "ui/terminal/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ui/format/printer.h"

static const int ending_signals[] = { SIGPIPE, SIGINT, SIGTERM, SIGQUIT };

/* Signal handlers need these. */
static pid_t pager;
static int terminal_fd;
static struct sigaction previous[COUNT_OF(ending_signals)];

static const char *chosen_command(void)
{
	const char *command = getenv("MEMPROF_PAGER");

	if (!command)
		command = getenv("PAGER");
	if (!command)
		command = "less";
	return *command && strcmp(command, "cat") != 0 ? command : NULL;
}

static bool spawn_reader(const char *command, int input)
{
	/* less: leave if one screen is enough, pass colours, keep the text. 127 is "not found". */
	static const char script[] = "export LESS=\"${LESS-FRX}\"; eval \"$1\"; "
				     "[ $? != 127 ] || exec cat";
	const char *words[] = { "sh", "-c", script, "memprof", command, NULL };
	posix_spawn_file_actions_t actions;

	if (!strcmp(command, "less"))
		words[4] = "command -v less >/dev/null && exec less || exec cat";
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	if (posix_spawn(&pager, "/bin/sh", &actions, NULL, (char **)words, environ))
		pager = 0;
	posix_spawn_file_actions_destroy(&actions);
	return pager;
}

static void wait_for_reader(void)
{
	dup2(terminal_fd, STDOUT_FILENO);
	while (waitpid(pager, NULL, 0) < 0 && errno == EINTR)
		;
}

/* The shell must not get the terminal back while the pager still uses it. */
static void end_after_reader(int number)
{
	wait_for_reader();
	signal(number, SIG_DFL);
	raise(number);
}

void pager_start(void)
{
	const struct sigaction action = { .sa_handler = end_after_reader };
	const char *command = chosen_command();
	int ends[2];

	if (pager || !command || !terminal_is_capable(STDOUT_FILENO) || pipe2(ends, O_CLOEXEC))
		return;
	fflush(stdout);
	if (spawn_reader(command, ends[0])) {
		terminal_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		dup2(ends[1], STDOUT_FILENO);
		for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
			sigaction(ending_signals[i], &action, &previous[i]);
	}
	close(ends[0]);
	close(ends[1]);
}

void pager_finish(void)
{
	if (!pager)
		return;
	fflush(stdout);
	wait_for_reader();
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		sigaction(ending_signals[i], &previous[i], NULL);
	close(terminal_fd);
	pager = 0;
}
