// SPDX-License-Identifier: GPL-2.0-only
/* What the steps of perfdata_open() share. */
#pragma once

#include "util/perfdata/read/perfdata.h"

struct opening {
	struct perfdata *file;
	const struct perfdata_options *options;
	struct notes *notes;
};

/* Fails if the user asked to stop. */
static inline bool opening_progress(const struct opening *opening, uint64_t done, uint64_t total,
				    struct error *err)
{
	return progress_update(opening->options->progress, "Reading", done, total) ||
	       error_set(err, "interrupted");
}

static inline bool opening_check_expansion(const struct opening *opening, uint64_t packed,
					   uint64_t unpacked, struct error *err)
{
	return opening->options->force ||
	       expansion_check(packed, unpacked, opening->file->name, err);
}
