// SPDX-License-Identifier: GPL-2.0-only
/* The signals that concern a recording, turned into a descriptor to poll. One at a time. */
#pragma once

#include <signal.h>

#include "util/base/error.h"

struct signals {
	int fd;
	bool caught; /* so there is something to restore */
	bool had_usr2; /* for the caller to clear */
	sigset_t mask, old_mask;
	struct sigaction old_child_action;
};

/* Also keeps a failed write, or a signal that is meant for the command, from killing us. */
bool signals_catch(struct signals *signals, struct error *err);

struct stop_signal {
	int number; /* 0 if none has come */
	bool from_terminal; /* so the command has had it too */
};

/* Takes all pending signals, and returns one that asks us to stop. Does not block. */
struct stop_signal signals_take(struct signals *signals);

/* Between these two, a signal to stop has its usual effect: for a call that may block for ever. */
void signals_expose(const struct signals *signals);
void signals_shield(const struct signals *signals);

/* For a child, before it runs another program. */
void signals_restore(const struct signals *signals);

void signals_fini(struct signals *signals);
