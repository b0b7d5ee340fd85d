// SPDX-License-Identifier: GPL-2.0-only
/*
 * The form of a command's output, and the terminal while the command works and prints:
 *
 *	SCOPED(output) output = { 0 };
 *
 *	output_init(&output, &settings->output);
 *	... work, with output_progress(&output) ...
 *	output_begin(&output);
 *	... print to stdout in output.format ...
 */
#pragma once

#include "cmd/options/options.h"
#include "ui/format/printer.h"
#include "ui/terminal/progress_bar.h"
#include "util/view/table.h"

enum output_format {
	FORMAT_DEFAULT, /* only in the options */
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_HTML,
	FORMAT_PPROF,
	FORMAT_FOLDED,
	FORMAT_SARIF,
	FORMAT_STDIO, /* perf's tables */
	FORMAT_BROWSER, /* a command that has no browser treats it as text */
};

struct output_options {
	enum output_format format;
	bool stdio, tui, no_pager;
};

/* --format text|json|csv|html|pprof|folded|sarif, --stdio, --tui and --no-pager. */
extern const struct option_spec output_option_specs[];
/* For a report that perf does not have: up to html, and --stdio is a hidden word for text. */
extern const struct option_spec browser_output_option_specs[];
/* For commands without a browser: without --stdio and --tui. */
extern const struct option_spec table_output_option_specs[];
/* --format text|json and --no-pager. */
extern const struct option_spec plain_output_option_specs[];

struct output {
	enum output_format format;
	struct printer printer; /* on standard output */
	bool paged, begun;
	struct progress_bar bar;
};

/* Chooses the format. @output must not move afterwards. */
void output_init(struct output *output, const struct output_options *options);

/* Lasts as long as @output. */
const struct progress *output_progress(const struct output *output);

/* Ends the progress bar, and starts the pager where one is due. */
void output_begin(struct output *output);

/* Begins, and prints @set in the chosen format; as text for --stdio and the browser. */
void output_tables(struct output *output, const struct table_set *set);

/* Waits for the pager. */
void output_fini(struct output *output);
