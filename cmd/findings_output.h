// SPDX-License-Identifier: GPL-2.0-only
/* Shows findings in the chosen format, and the options that say which and how much. */
#pragma once

#include "cmd/options/output_options.h"
#include "ui/c2c/findings_view.h"
#include "ui/format/document.h"

struct findings_options {
	size_t top; /* 0 for the format's default */
	enum findings_view view;
	bool callers, latency;
	const struct document_list *documents; /* more tabs and sections; may be NULL */
};

extern const struct option_spec findings_option_specs[];

/*
 * @findings are those of a findings_source. For FORMAT_STDIO it prints the text. Fails only if the
 * browser cannot start or loses its terminal.
 */
bool findings_show(struct output *output, const struct findings_options *options,
		   const struct findings *findings, struct error *err);
