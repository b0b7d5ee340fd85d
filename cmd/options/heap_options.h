// SPDX-License-Identifier: GPL-2.0-only
/* The options that record who allocated what. */
#pragma once

#include "cmd/options/options.h"
#include "util/record/recorder.h"

struct heap_options {
	bool heap, kmem;
};

extern const struct option_spec heap_option_specs[];

/* @options must outlive the recording. */
struct record_addon heap_options_addon(const struct heap_options *options);
