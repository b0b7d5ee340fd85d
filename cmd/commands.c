// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"

#include <string.h>

#include "util/base/scoped.h"
#include "util/base/suggest.h"

/* A command is listed once its file is linked in. */
#pragma weak run_command
#pragma weak record_command
#pragma weak mem_record_command
#pragma weak c2c_record_command
#pragma weak c2c_report_command
#pragma weak c2c_diff_command
#pragma weak mem_report_command
#pragma weak report_command
#pragma weak script_command
#pragma weak inject_command
#pragma weak info_command
#pragma weak archive_command
#pragma weak doctor_command

static const struct command *const commands[] = {
	&run_command,	   &record_command,	&c2c_record_command, &c2c_report_command,
	&c2c_diff_command, &mem_record_command, &mem_report_command, &report_command,
	&script_command,   &inject_command,	&info_command,	     &archive_command,
	&doctor_command,
};

int commands_main(int argc, char **argv)
{
	struct error err;

	if (argc > 1 && !strcmp(argv[1], "--version"))
		return puts("memprof " MEMPROF_VERSION) < 0;
	SCOPED_FREE char *two_words = argc > 2 ? xasprintf("%s %s", argv[1], argv[2]) : xstrdup("");

	for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++) {
		if (commands[i] && !strcmp(commands[i]->name, two_words))
			return command_execute(commands[i], argc - 2, argv + 2, argv);
		if (commands[i] && !strcmp(commands[i]->name, argv[1]))
			return command_execute(commands[i], argc - 1, argv + 1, argv);
	}
	error_usage(&err, "unknown command");
	return command_fail(&err);
}
