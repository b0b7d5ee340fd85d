// SPDX-License-Identifier: GPL-2.0-only
/*
 * --pid, --tid, -C, --comms, --dsos, --symbols and --time, for every command that reads samples.
 * List the group after the command's own options, which then keep their letters (-c, -d, -S).
 */
#pragma once

#include "cmd/options/options.h"
#include "util/analysis/selection/selection.h"

struct filter_options {
	struct selection selection;
};

extern const struct option_spec filter_option_specs[];

/*
 * Sets recording->filter, if any filter was given. That costs one scan, which also finds the names
 * that match no sample, for a warning. @options must outlive the recording's scans, and may be
 * applied to several recordings. A scan that needs every sample clears the filter while it runs.
 */
bool filter_options_apply(struct filter_options *options, struct recording *recording,
			  struct symbols *symbols, struct error *err);

/* Call it from the command's settings_fini. */
void filter_options_fini(struct filter_options *options);
