// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/rescue.h"

#include <signal.h>
#include <string.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "util/base/alloc.h"
#include "util/base/file.h"

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1,
				     SIGUSR2, SIGXCPU, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL };

/* ncurses may not be called from a handler, so all that one needs is prepared here. */
static struct {
	struct sigaction actions[COUNT_OF(fatal_signals)];
	struct termios modes;
	char reset_sequence[256];
	size_t reset_sequence_size;
} saved;

static int add_to_reset_sequence(int byte)
{
	if (saved.reset_sequence_size < sizeof(saved.reset_sequence))
		saved.reset_sequence[saved.reset_sequence_size++] = byte;
	return byte;
}

static void prepare_reset_sequence(void)
{
	const char *const sequences[] = {
		key_mouse ? "\033[?1006;1000l" : NULL,
		exit_attribute_mode,
		cursor_normal,
		keypad_local,
		exit_ca_mode,
	};

	saved.reset_sequence_size = 0;
	for (size_t i = 0; i < COUNT_OF(sequences); i++)
		if (sequences[i])
			tputs(sequences[i], 1, add_to_reset_sequence);
}

/* After Ctrl-Z the terminal is restored already, and is the shell's. */
static void restore_terminal(void)
{
	pid_t foreground = tcgetpgrp(STDOUT_FILENO);

	if (foreground > 0 && foreground != getpgrp())
		return;
	file_write_all(STDOUT_FILENO, saved.reset_sequence, saved.reset_sequence_size);
	tcsetattr(STDOUT_FILENO, TCSAFLUSH, &saved.modes);
}

static void restore_actions(void)
{
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		sigaction(fatal_signals[i], &saved.actions[i], NULL);
}

static void restore_and_end(int number)
{
	restore_terminal();
	restore_actions();
	raise(number);
}

bool terminal_moves_cursor(void)
{
	int status;

	if (setupterm(NULL, STDOUT_FILENO, &status))
		return false;
	bool moves = cursor_address;

	del_curterm(cur_term);
	return moves;
}

void rescue_remember(void)
{
	tcgetattr(STDOUT_FILENO, &saved.modes);
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		sigaction(fatal_signals[i], NULL, &saved.actions[i]);
}

void rescue_arm(void)
{
	const struct sigaction action = { .sa_handler = restore_and_end };

	prepare_reset_sequence();
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		if (saved.actions[i].sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
	alloc_on_exhaustion(restore_terminal);
}

void rescue_disarm(void)
{
	alloc_on_exhaustion(NULL);
	restore_actions();
}
