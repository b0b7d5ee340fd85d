// SPDX-License-Identifier: GPL-2.0-only
/* Writes a recording anew, with samples in place of its AUX trace. */
#pragma once

#include "util/perfdata/write/writer.h"
#include "util/sample/recording.h"

struct inject_options {
	struct writer_options output;
	bool strip; /* leave out the samples that were there before, but for those of allocations */
};

/* A recording without a trace is copied record by record. */
bool inject_run(struct recording *recording, const struct inject_options *options,
		struct error *err);
