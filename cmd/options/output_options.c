// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/output_options.h"

#include <signal.h>
#include <unistd.h>

#include "ui/format/table_csv.h"
#include "ui/format/table_html.h"
#include "ui/format/table_json.h"
#include "ui/format/table_text.h"
#include "ui/terminal/pager.h"
#include "ui/tui/screen.h"

static bool choose_format(void *field, const char *value, enum output_format last,
			  struct error *err)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text",	  [FORMAT_JSON] = "json",   [FORMAT_CSV] = "csv",
		[FORMAT_HTML] = "html",	  [FORMAT_PPROF] = "pprof", [FORMAT_FOLDED] = "folded",
		[FORMAT_SARIF] = "sarif",
	};
	size_t chosen;

	if (!option_choose(value, names, last + 1, &chosen, err))
		return false;
	*(enum output_format *)field = chosen;
	return true;
}

static bool set_report_format(void *field, const char *value, struct error *err)
{
	if (!choose_format(field, value, FORMAT_SARIF, err))
		return false;
	return *(enum output_format *)field != FORMAT_PPROF || !isatty(STDOUT_FILENO) ||
	       error_set(err, "pprof's format is binary: send it to a file or a pipe");
}

static bool set_any_format(void *field, const char *value, struct error *err)
{
	return choose_format(field, value, FORMAT_HTML, err);
}

static bool set_plain_format(void *field, const char *value, struct error *err)
{
	return choose_format(field, value, FORMAT_JSON, err);
}

#define FIELD(name) offsetof(struct output_options, name)
#define ANY_FORMAT "format", 0, "FORMAT", "text, json, csv or html", set_any_format, FIELD(format)
#define NO_PAGER "no-pager", 0, NULL, "do not page long output", option_set_flag, FIELD(no_pager)
#define TUI \
	"tui", 0, NULL, "open the browser (the default on a terminal)", option_set_flag, FIELD(tui)

const struct option_spec output_option_specs[] = {
	{ "format", 0, "FORMAT", "text, json, csv, html, pprof, folded or sarif", set_report_format,
	  FIELD(format) },
	{ "stdio", 0, NULL, "print perf's tables", option_set_flag, FIELD(stdio) },
	{ TUI },
	{ NO_PAGER },
	{ 0 },
};

const struct option_spec browser_output_option_specs[] = {
	{ ANY_FORMAT }, { "stdio", 0, NULL, NULL, option_set_flag, FIELD(stdio) },
	{ TUI },	{ NO_PAGER },
	{ 0 },
};

const struct option_spec table_output_option_specs[] = {
	{ ANY_FORMAT },
	{ NO_PAGER },
	{ 0 },
};

const struct option_spec plain_output_option_specs[] = {
	{ "format", 0, "FORMAT", "text or json", set_plain_format, FIELD(format) },
	{ NO_PAGER },
	{ 0 },
};

static enum output_format chosen_format(const struct output_options *options)
{
	if (options->format)
		return options->format;
	if (options->stdio && !options->tui)
		return FORMAT_STDIO;
	return terminal_is_capable(STDOUT_FILENO) && screen_is_available() ? FORMAT_BROWSER :
									     FORMAT_TEXT;
}

void output_init(struct output *output, const struct output_options *options)
{
	output->format = chosen_format(options);
	output->printer = printer_for_stdout();
	output->paged = !options->no_pager;
	progress_bar_init(&output->bar);
}

const struct progress *output_progress(const struct output *output)
{
	return &output->bar.progress;
}

void output_begin(struct output *output)
{
	progress_bar_fini(&output->bar);
	/* If our parent ignores the signal, `| head` would end in a write error. */
	if (!output->begun)
		signal(SIGPIPE, SIG_DFL);
	output->begun = true;
	if (output->paged)
		pager_start();
}

void output_tables(struct output *output, const struct table_set *set)
{
	output_begin(output);
	if (output->format == FORMAT_JSON)
		table_set_write_json(stdout, set);
	else if (output->format == FORMAT_CSV)
		table_set_write_csv(stdout, set);
	else if (output->format == FORMAT_HTML)
		table_set_write_html(stdout, set);
	else
		table_set_print(&output->printer, set);
}

void output_fini(struct output *output)
{
	progress_bar_fini(&output->bar);
	pager_finish();
}
