// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"

#include <signal.h>
#include <string.h>

#include "util/base/arena.h"
#include "util/base/scoped.h"
#include "util/base/suggest.h"

enum {
	SHORTEST_ABBREVIATION = 3
};

static const struct command *const commands[] = {
	&run_command,	     &top_command,	   &record_command,   &summary_command,
	&c2c_record_command, &c2c_report_command,  &c2c_diff_command, &c2c_fix_command,
	&c2c_try_command,    &lock_report_command, &layout_command,   &mem_record_command,
	&mem_report_command, &report_command,	   &script_command,   &inject_command,
	&info_command,	     &archive_command,	   &doctor_command,
};

/* The rest of a two-word command's name, if @group is its first word. */
static const char *subcommand_of(const struct command *command, const char *group)
{
	size_t length = strlen(group);

	return !strncmp(command->name, group, length) && command->name[length] == ' ' ?
		       command->name + length + 1 :
		       NULL;
}

static bool is_group(const char *word)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (subcommand_of(commands[i], word))
			return true;
	return false;
}

/* As in perf, a subcommand may be cut to three letters. */
static const struct command *find_command(const char *group, const char *word)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		const char *rest = group ? subcommand_of(commands[i], group) : NULL;

		if (rest && strlen(word) >= SHORTEST_ABBREVIATION &&
		    !strncmp(rest, word, strlen(word)))
			return commands[i];
		if (!group && !strcmp(commands[i]->name, word))
			return commands[i];
	}
	return NULL;
}

/* The exit status after printing what was asked for. */
static int finish_output(void)
{
	struct error err = { 0 };

	return command_flush_output(&err) ? STATUS_DONE : command_fail(&err);
}

static int print_overview(const char *group, FILE *out)
{
	fputs("memprof: finds the cache lines that threads fight over\n\nUsage: memprof COMMAND [OPTIONS]\n\nCommands:\n",
	      out);
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if ((!group || subcommand_of(commands[i], group)))
			fprintf(out, "  %-11s  %s\n", commands[i]->name, commands[i]->summary);
	fputs("\n'memprof COMMAND --help' lists a command's options; 'memprof --version' gives the version.\n"
	      "\nExample:\n  memprof run -- ./my-program\n",
	      out);
	return out == stdout ? finish_output() : STATUS_USAGE;
}

static int reject_command(const char *group, const char *word)
{
	SCOPED_FREE char *typed = group ? xasprintf("%s %s", group, word) : xstrdup(word);
	struct suggestion suggestion = { typed };
	SCOPED(arena) arena = { 0 };
	struct error err;

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		const char *name = commands[i]->name;

		suggestion_offer(&suggestion, name);
		suggestion_offer(&suggestion, arena_strndup(&arena, name, strcspn(name, " ")));
	}
	suggestion_offer(&suggestion, "--version");
	suggestion_offer(&suggestion, "--help");
	error_usage(&err, "unknown command '%s'", typed);
	error_remedy(&err, "see 'memprof --help'");
	suggestion_remedy(&suggestion, "memprof ", &err);
	return command_fail(&err);
}

static bool asks_for_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

/* perf lets options come before the subcommand, as in `mem -t load record`. */
static int run_subcommand(int argc, char **argv, char **command_line)
{
	const char *group = argv[0];

	if (argc == 1 || asks_for_help(argv[1]))
		return print_overview(group, argc == 1 ? stderr : stdout);
	for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++) {
		const struct command *command = find_command(group, argv[at]);

		if (command) {
			SCOPED_FREE char **words = xcalloc(argc, sizeof(*words));

			memcpy(words, argv, at * sizeof(*words));
			memcpy(words + at, argv + at + 1, (argc - at - 1) * sizeof(*words));
			return command_execute(command, argc - 1, words, command_line);
		}
		if (argv[1][0] != '-')
			break;
	}
	return reject_command(group, argv[1]);
}

static int dispatch(int argc, char **argv, char **command_line)
{
	const struct command *command = find_command(NULL, argv[0]);

	if (is_group(argv[0]))
		return run_subcommand(argc, argv, command_line);
	return command ? command_execute(command, argc, argv, command_line) :
			 reject_command(NULL, argv[0]);
}

/* Unlike ignoring a signal, catching it does not pass on to the programs that we start. */
static void let_the_write_fail(int signal UNUSED)
{
}

int commands_main(int argc, char **argv)
{
	sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = let_the_write_fail }, NULL);
	if (argc < 2)
		return print_overview(NULL, stderr);
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "version")) {
		puts("memprof " MEMPROF_VERSION);
		return finish_output();
	}
	if (!asks_for_help(argv[1]))
		return dispatch(argc - 1, argv + 1, argv);
	if (argc == 2)
		return print_overview(NULL, stdout);
	char *words[] = { argv[2], argc > 3 ? argv[3] : "--help", "--help", NULL };

	return dispatch(3, words, argv);
}
