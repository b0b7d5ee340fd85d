// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "cmd/command.h"
#include "cmd/options/input_options.h"
#include "cmd/options/symbol_options.h"
#include "ui/format/escape.h"
#include "util/base/scoped.h"
#include "util/perfdata/write/write_target.h"
#include "util/symbol/store/bundle.h"

struct settings {
	struct input_options input;
	struct symbol_options symbols;
	const char *output;
};

static const struct option_spec archive_specs[] = {
	{ "output", 'o', "FILE",
	  "write FILE, or - for a pipe (default: the recording's name + .tar.gz)", option_set_text,
	  offsetof(struct settings, output) },
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Input", input_option_specs, offsetof(struct settings, input) },
	{ "Output", archive_specs, 0 },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, symbols) },
	{ 0 },
};

static void print_contents(const struct bundle *bundle, const char *path)
{
	SCOPED(buffer) text = { 0 };

	ARRAY_FOR_EACH(file, &bundle->files) {
		buffer_printf(&text, "%12" PRIu64 "  ", file->size);
		escape_terminal(&text, file->origin);
		buffer_add_text(&text, "\n");
	}
	buffer_add_text(&text, "Wrote ");
	escape_terminal(&text, path);
	printf("%s. On the other machine, unpack it into a folder with 'tar xf'\n"
	       "and give that folder to a report with --symfs.\n",
	       buffer_text(&text));
}

static bool write_bundle(struct symbols *symbols, const char *path, struct error *err)
{
	SCOPED(bundle) bundle = { 0 };
	SCOPED(write_target) target = { 0 };

	bundle_init(&bundle, symbols);
	if (!bundle.files.count) {
		error_set(err, "found none of the recording's binaries");
		return error_remedy(
			err, "run this on the machine that made the recording, or use --symfs");
	}
	ARRAY_FOR_EACH(file, &bundle.files)
		if (!write_target_spares(path, file->origin, "which it packs", err))
			return false;
	if (!write_target_open(&target, path, err))
		return false;
	if (!bundle_write(&bundle, target.fd, err))
		return error_prefix(err, "%s", target.name);
	if (strcmp(path, "-") != 0)
		print_contents(&bundle, path);
	return true;
}

static bool run(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(recording) recording = { 0 };

	if (call->operand_count > !settings->input.path)
		return error_usage(err, "name one recording");
	if (call->operand_count)
		settings->input.path = call->operands[0];
	const char *input = input_path(&settings->input);
	SCOPED_FREE char *usual =
		xasprintf("%s.tar.gz", strcmp(input, "-") ? input : PERFDATA_USUAL_PATH);
	const char *output = settings->output ? settings->output : usual;

	if (!input_options_open(&settings->input, "M", NULL, &recording, call->notes, err))
		return false;
	const char *directory = recording.file.form.directory;

	if (!write_target_spares(output, directory ? directory : input, "the recording itself",
				 err))
		return false;
	struct symbols *symbols =
		symbol_options_open(&settings->symbols, &recording.machine, call->notes);
	bool written = write_bundle(symbols, output, err);

	symbols_free(symbols);
	return written;
}

const struct command archive_command = {
	.name = "archive",
	.summary = "pack the binaries that a recording needs, to report on another machine",
	.operands = "[RECORDING]",
	.example = "memprof archive perf.data",
	.groups = groups,
	.settings_size = sizeof(struct settings),
	.run = run,
};
