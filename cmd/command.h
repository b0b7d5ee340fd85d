// SPDX-License-Identifier: GPL-2.0-only
/* A command of the program. Each is one file; commands.c lists them. */
#pragma once

#include "cmd/options/options.h"
#include "util/base/notes.h"

enum exit_status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_GATE = 3, /* a --fail-on condition held */
	STATUS_INCONCLUSIVE = 4, /* --fail-on inconclusive: the recording cannot be judged */
};

struct invocation {
	void *settings; /* zeroed, then filled by the options */
	int operand_count;
	char **operands;
	char **command_line; /* the program's whole argv */
	struct notes *notes; /* warnings still here when the command ends go to standard error */
	int status; /* the exit status if the command returns true; starts as STATUS_DONE */
};

struct command {
	const char *name; /* "c2c report" */
	const char *summary;
	const char *operands; /* for the usage line; NULL if it takes none */
	const char *example;
	const struct option_group *groups;
	enum option_order order;
	size_t settings_size;
	/* On false, the error is printed and the status is 1, or 2 for a usage error. */
	bool (*run)(struct invocation *call, struct error *err);
	/* Frees what setters allocated. May be NULL. */
	void (*settings_fini)(void *settings);
};

extern const struct command run_command, record_command, mem_record_command, c2c_record_command;
extern const struct command c2c_report_command, c2c_diff_command, c2c_fix_command, c2c_try_command;
extern const struct command top_command, summary_command, lock_report_command, layout_command;
extern const struct command mem_report_command, report_command;
extern const struct command script_command, inject_command, info_command;
extern const struct command archive_command, doctor_command;

/* @argv starts at the last word of the command's name. Returns the exit status. */
int command_execute(const struct command *command, int argc, char **argv, char **command_line);

/* False if anything that went to standard output could not be written. */
bool command_flush_output(struct error *err);

/* Prints @err and returns the exit status for it. */
int command_fail(const struct error *err);

/* Prints the warnings to standard error now, and forgets all notes. */
void command_flush_warnings(struct notes *notes);
