// SPDX-License-Identifier: GPL-2.0-only
/*
 * A temporary folder for copies of the user's, and the commands that run in them. While it is open,
 * the signals that end a program are held back: they stop the running command, and take effect
 * once the folder has been removed. One at a time, on the main thread.
 */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/notes.h"

struct workspace {
	char *original; /* the folder that was current */
	char *root;
	uint64_t deadline_ns; /* on CLOCK_MONOTONIC */
	bool is_out_of_time;
	int signal; /* that arrived, or 0 */
	sigset_t old_mask;
	struct notes *notes;
	struct arena arena;
};

/* Call fini on failure too. */
bool workspace_open(struct workspace *workspace, uint64_t budget_ns, struct notes *notes,
		    struct error *err);

/* The path of @name in the workspace. It lasts as long as that. */
const char *workspace_path(struct workspace *workspace, const char *name);

/* Makes @copy, a workspace_path(), a fresh copy of the user's folder, whose sources look new. */
bool workspace_copy(struct workspace *workspace, const char *copy, struct error *err);

/*
 * Runs a command in @folder, with no input, and ends what it leaves running. Fails unless it exits
 * with 0 before the deadline. @seconds, its wall time, may be NULL.
 */
bool workspace_run(struct workspace *workspace, const char *folder, const char *const *command,
		   double *seconds, struct error *err);

/* The last whole lines that the last command printed, within @most_bytes. To free. */
char *workspace_output(struct workspace *workspace, size_t most_bytes);

/* Removes the folder, and returns to the user's. Does not return if a signal came. */
void workspace_fini(struct workspace *workspace);
