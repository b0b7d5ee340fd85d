// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>

#include "cmd/command.h"
#include "cmd/options/input_options.h"
#include "cmd/options/output_options.h"
#include "cmd/options/symbol_options.h"
#include "util/base/scoped.h"
#include "util/inject/inject.h"
#include "util/perfdata/write/write_target.h"

struct inject_settings {
	struct inject_options inject;
	struct input_options input;
	struct symbol_options binaries;
};

#define FIELD(name) offsetof(struct inject_settings, name)

static const struct option_spec own_specs[] = {
	{ "output", 'o', "FILE", "the new recording (default -, standard output)", option_set_text,
	  FIELD(inject.output.path) },
	{ "strip", 0, NULL, "leave out the samples that do not come from the trace",
	  option_set_flag, FIELD(inject.strip) },
	OPTION_REFUSED("build-ids", 'b'),
	OPTION_REFUSED("buildid-all", 0),
	OPTION_REFUSED("mmap2-buildids", 'B'),
	OPTION_REFUSED("mmap2-buildid-all", 0),
	OPTION_REFUSED("known-build-ids", 0),
	OPTION_REFUSED("jit", 'j'),
	OPTION_REFUSED("sched-stat", 's'),
	OPTION_REFUSED("ignore-vmlinux", 0),
	OPTION_REFUSED("guest-data", 0),
	OPTION_REFUSED("guestmount", 0),
	OPTION_REFUSED("vm-time-correlation", 0),
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Output", own_specs },
	{ "Input", input_option_specs, FIELD(input) },
	{ "Traced code", symbol_option_specs, FIELD(binaries) },
	{ 0 },
};

static bool spares_input(const struct input_options *input, const struct recording *recording,
			 const char *output, struct error *err)
{
	const char *directory = recording->file.form.directory;

	return write_target_spares(output, directory ? directory : input_path(input), "the input",
				   err);
}

/* Where there is no build id, a recording's age is what shows that a binary was rebuilt since. */
static void keep_age(const char *input, const char *output)
{
	struct stat old, new;

	if (!stat(input, &old) && strcmp(output, "-") != 0 && !stat(output, &new) &&
	    S_ISREG(new.st_mode))
		utimensat(AT_FDCWD, output, (struct timespec[]){ new.st_atim, old.st_mtim }, 0);
}

static bool run(struct invocation *call, struct error *err)
{
	struct inject_settings *settings = call->settings;
	struct writer_options *target = &settings->inject.output;
	SCOPED(output) output = { 0 };
	SCOPED(recording) recording = { 0 };

	target->path = target->path ? target->path : "-";
	settings->input.flow_itrace = "ibe";
	settings->input.binaries = &settings->binaries;
	output_init(&output, &(struct output_options){ 0 });
	if (!input_options_open(&settings->input, "M", output_progress(&output), &recording,
				call->notes, err) ||
	    !spares_input(&settings->input, &recording, target->path, err) ||
	    !inject_run(&recording, &settings->inject, err))
		return false;
	keep_age(recording.file.name, target->path);
	return true;
}

const struct command inject_command = {
	.name = "inject",
	.summary = "decode an AUX trace into a plain recording",
	.example = "memprof inject --itrace=M --strip -i spe.data -o plain.data",
	.groups = groups,
	.settings_size = sizeof(struct inject_settings),
	.run = run,
};
