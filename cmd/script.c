// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "arch/arch.h"
#include "cmd/command.h"
#include "cmd/options/script_options.h"
#include "ui/format/escape.h"
#include "ui/script/sample_json.h"
#include "ui/script/sample_text.h"
#include "util/base/relay.h"
#include "util/base/scoped.h"
#include "util/script/dump.h"

enum {
	WRITE_BYTES = 64 * 1024, /* what a pipe holds */
	EVENT_WIDTH_MAX = 256, /* one endless name must not lengthen every line */
};

struct script {
	struct output output;
	struct recording recording;
	struct symbols *symbols;
	struct sample_text format;
	struct json json;
	struct buffer text;
	struct relay writer;
};

static void script_fini(struct script *script)
{
	relay_fini(&script->writer);
	symbols_free(script->symbols);
	recording_fini(&script->recording);
	sample_text_fini(&script->format);
	buffer_fini(&script->text);
	output_fini(&script->output);
}

static bool check_output(struct error *err)
{
	return !ferror_unlocked(stdout) || error_system(err, errno, "cannot write the output");
}

static bool write_out(void *context UNUSED, const struct buffer *text, struct error *err)
{
	if (text->size)
		fwrite(text->bytes, 1, text->size, stdout);
	return check_output(err);
}

static bool write_text(struct script *script, size_t least, struct error *err)
{
	return script->text.size < least || relay_give(&script->writer, &script->text, err);
}

static void begin(void *context)
{
	output_begin(&((struct script *)context)->output);
}

static bool print_row(void *context, const struct sample_row *row, struct error *err)
{
	struct script *script = context;

	sample_text_add(&script->format, &script->text, row);
	return write_text(script, WRITE_BYTES, err);
}

static bool print_json(void *context, const struct sample_row *row, struct error *err)
{
	json_sample(&((struct script *)context)->json, row);
	return check_output(err);
}

static bool print_line(void *context, const char *line, struct error *err)
{
	struct script *script = context;

	escape_terminal(&script->text, line);
	buffer_add_u8(&script->text, '\n');
	return write_text(script, WRITE_BYTES, err);
}

/* It needs no more than the file, so it also works on one whose trace cannot be decoded. */
static bool dump(struct script *script, const struct input_options *input, struct notes *notes,
		 struct error *err)
{
	struct perfdata_options options = { input_path(input), input->force,
					    output_progress(&script->output) };
	SCOPED(perfdata) file = { 0 };

	if (!perfdata_open(&file, &options, notes, err))
		return false;
	output_begin(&script->output);
	return dump_run(&file, arch_aux_dumpers, &(struct line_sink){ print_line, script }, notes,
			err);
}

static struct sample_text line_format(const struct script_settings *settings,
				      const struct events *events)
{
	struct sample_text format = { .nanoseconds = settings->nanoseconds };

	if (settings->relative_time || settings->delta_time)
		format.origin = settings->delta_time ? TIME_FROM_PREVIOUS : TIME_FROM_FIRST;
	ARRAY_FOR_EACH(event, &events->list)
		format.event_width = MAX(format.event_width, strnlen(event->name, EVENT_WIDTH_MAX));
	return format;
}

static bool list(struct script *script, struct script_settings *settings, struct notes *notes,
		 struct error *err)
{
	struct recording *recording = &script->recording;
	bool json = script->output.format == FORMAT_JSON;
	struct row_sink sink = { begin, json ? print_json : print_row, script };

	settings->input.flow_itrace = "ce";
	settings->input.binaries = &settings->symbols;
	if (!input_options_open(&settings->input, "", output_progress(&script->output), recording,
				notes, err))
		return false;
	script->symbols = symbol_options_open(&settings->symbols, &recording->machine, notes);
	script->format = line_format(settings, &recording->events);
	settings->listing.rows.all_fields = json;
	/* Merging and formatting take two CPUs. A file or a pipe can keep a third one busy. */
	if (recording->workers.count > 2 && !json)
		relay_start(&script->writer);
	return filter_options_apply(&settings->filter, recording, script->symbols, err) &&
	       listing_run(recording, script->symbols, &settings->listing, &sink, err);
}

static bool run(struct invocation *call, struct error *err)
{
	struct script_settings *settings = call->settings;
	SCOPED(script) script = { .json = { stdout }, .writer = { write_out } };
	struct error later;

	if (!script_settings_check(settings, err))
		return false;
	output_init(&script.output, &settings->output);
	bool done = settings->dump ? dump(&script, &settings->input, call->notes, err) :
				     list(&script, settings, call->notes, err);

	err = done ? err : &later;
	return write_text(&script, 1, err) && relay_wait(&script.writer, err) && done;
}

static void settings_fini(void *settings)
{
	filter_options_fini(&((struct script_settings *)settings)->filter);
}

const struct command script_command = {
	.name = "script",
	.summary = "print each sample on a line, or dump the records",
	.example = "memprof script -F comm,tid,time,addr,data_src,weight,ip,sym",
	.groups = script_option_groups,
	.settings_size = sizeof(struct script_settings),
	.run = run,
	.settings_fini = settings_fini,
};
