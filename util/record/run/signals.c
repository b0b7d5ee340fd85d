// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/signals.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

/*
 * A write that would raise SIGPIPE or SIGXFSZ fails instead. The last three are meant for the
 * command when they come to its process group: a JVM's thread dump, or a log rotation.
 */
static const int survived[] = { SIGCHLD, SIGPIPE, SIGXFSZ, SIGQUIT, SIGUSR1, SIGUSR2 };

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

bool signals_catch(struct signals *signals, struct error *err)
{
	sigemptyset(&signals->mask);
	sigaddset(&signals->mask, SIGINT);
	sigaddset(&signals->mask, SIGTERM);
	for (size_t i = 0; i < COUNT_OF(survived); i++)
		sigaddset(&signals->mask, survived[i]);
	/* Under nohup, the recording outlives its terminal. */
	if (!is_ignored(SIGHUP))
		sigaddset(&signals->mask, SIGHUP);
	signals->fd = signalfd(-1, &signals->mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return error_system(err, errno, "cannot watch for signals");
	/* While SIGCHLD is ignored, the kernel keeps no exit status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL },
		  &signals->old_child_action);
	sigprocmask(SIG_BLOCK, &signals->mask, &signals->old_mask);
	signals->caught = true;
	return true;
}

struct stop_signal signals_take(struct signals *signals)
{
	struct stop_signal stop = { 0 };
	struct signalfd_siginfo info;

	while (read(signals->fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGINT || info.ssi_signo == SIGTERM ||
		    info.ssi_signo == SIGHUP)
			stop = (struct stop_signal){ info.ssi_signo, info.ssi_code == SI_KERNEL };
		signals->had_usr2 |= info.ssi_signo == SIGUSR2;
	}
	return stop;
}

void signals_expose(const struct signals *signals)
{
	sigset_t stops = signals->mask;

	for (size_t i = 0; i < COUNT_OF(survived); i++)
		sigdelset(&stops, survived[i]);
	sigprocmask(SIG_UNBLOCK, &stops, NULL);
}

void signals_shield(const struct signals *signals)
{
	sigprocmask(SIG_BLOCK, &signals->mask, NULL);
}

void signals_restore(const struct signals *signals)
{
	sigaction(SIGCHLD, &signals->old_child_action, NULL);
	sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

void signals_fini(struct signals *signals)
{
	if (!signals->caught)
		return;
	signals_take(signals);
	close(signals->fd);
	signals_restore(signals);
	signals->caught = false;
}
