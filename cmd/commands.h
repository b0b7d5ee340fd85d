// SPDX-License-Identifier: GPL-2.0-only
/* Finds the command that a command line names, and runs it. */
#pragma once

#include "cmd/command.h"

/* The whole program. Returns the exit status. */
int commands_main(int argc, char **argv);

/* @argv starts at the last word of the command's name. Returns the exit status. */
int command_execute(const struct command *command, int argc, char **argv, char **command_line);

/* Prints @err and returns the exit status for it. */
int command_fail(const struct error *err);
