// SPDX-License-Identifier: GPL-2.0-only
/* The options of `memprof script`. */
#pragma once

#include "cmd/options/filter_options.h"
#include "cmd/options/input_options.h"
#include "cmd/options/output_options.h"
#include "cmd/options/symbol_options.h"
#include "util/script/listing.h"

struct script_settings {
	struct listing_options listing;
	bool nanoseconds, relative_time, delta_time, dump;
	struct input_options input;
	struct filter_options filter;
	struct symbol_options symbols;
	struct output_options output;
};

extern const struct option_group script_option_groups[];

/* Fails if options contradict each other, so that none is ignored. */
bool script_settings_check(const struct script_settings *settings, struct error *err);
