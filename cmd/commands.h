// SPDX-License-Identifier: GPL-2.0-only
/* The table of commands: finds the one that a command line names, and runs it. */
#pragma once

#include "cmd/command.h"

/* The whole program. Returns the exit status. */
int commands_main(int argc, char **argv);
