// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/command.h"

#include "ui/format/escape.h"
#include "ui/terminal/pager.h"
#include "util/base/scoped.h"

void command_flush_warnings(struct notes *notes)
{
	ARRAY_FOR_EACH(note, &notes->list)
		if (note->level == NOTE_WARNING)
			escape_print_line(stderr, "memprof: warning: ", "%s", note->text);
	notes_fini(notes);
}

bool command_flush_output(struct error *err)
{
	return (!fflush(stdout) && !ferror(stdout)) ||
	       error_set(err, "cannot write the output: the disk is full or the file is closed");
}

int command_fail(const struct error *err)
{
	escape_print_line(stderr, "memprof: ", "%s", err->text);
	if (*err->remedy)
		escape_print_line(stderr, "  ", "%s", err->remedy);
	return err->usage ? STATUS_USAGE : STATUS_FAILED;
}

static void print_help(const struct command *command)
{
	pager_start();
	printf("memprof %s: %s\n\n", command->name, command->summary);
	printf("Usage: memprof %s [OPTIONS]%s%s\n", command->name, command->operands ? " " : "",
	       command->operands ? command->operands : "");
	options_print_help(command->groups, stdout);
	printf("\nExample:\n  %s\n", command->example);
	pager_finish();
}

static bool parse_and_run(const struct command *command, int argc, char **argv,
			  struct invocation *call, struct error *err)
{
	struct parsed_options parsed;

	if (!options_parse(command->groups, command->operands ? command->order : OPTIONS_ONLY,
			   call->settings, argc, argv, &parsed, err))
		return false;
	if (parsed.wants_help) {
		print_help(command);
		return true;
	}
	if (parsed.operand_count && !command->operands)
		return error_usage(err, "unexpected argument '%s'", parsed.operands[0]);
	call->operand_count = parsed.operand_count;
	call->operands = parsed.operands;
	return command->run(call, err);
}

int command_execute(const struct command *command, int argc, char **argv, char **command_line)
{
	SCOPED_FREE void *settings = xcalloc(1, command->settings_size);
	SCOPED(notes) notes = { 0 };
	struct invocation call = { .settings = settings,
				   .command_line = command_line,
				   .notes = &notes };
	struct error err = { 0 };
	bool done = parse_and_run(command, argc, argv, &call, &err);

	if (command->settings_fini)
		command->settings_fini(settings);
	done = done && command_flush_output(&err);
	fflush(stdout); /* so that what a failed command printed comes before its error */
	command_flush_warnings(&notes);
	if (!done && err.usage && !*err.remedy)
		error_remedy(&err, "see 'memprof %s --help'", command->name);
	return done ? call.status : command_fail(&err);
}
