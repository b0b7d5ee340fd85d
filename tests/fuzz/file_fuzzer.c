// SPDX-License-Identifier: GPL-2.0-only
/* Any bytes as a recording, through whole commands: reading, analysis, naming and printing. */
#include "cmd/commands.h"
#include "tests/fuzz/fuzz.h"

static const char *const command_lines[][7] = {
	{ "c2c", "report", "--format", "json", "--show-all" },
	{ "c2c", "report", "--format", "text", "-g", "--latency" },
	{ "c2c", "report", "--stdio" },
	{ "info" },
	{ "script" },
	{ "script", "-D" },
	{ "mem", "report", "--stdio" },
	{ "c2c", "report", "--format", "html" },
};

static int run(const char *const *words, const char *path)
{
	const char *argv[16] = { "memprof" };
	int argc = 1;

	for (; *words; words++)
		argv[argc++] = *words;
	argv[argc++] = "--jobs=1";
	argv[argc++] = "-i";
	argv[argc++] = path;
	return commands_main(argc, (char **)argv);
}

/* The size chooses the command, so that any recording is a valid input as it is. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	unsetenv("DEBUGINFOD_URLS");
	int status =
		run(command_lines[size % COUNT_OF(command_lines)], fuzz_file(bytes, size)->name);

	assert(status == STATUS_DONE || status == STATUS_FAILED);
	return 0;
}
